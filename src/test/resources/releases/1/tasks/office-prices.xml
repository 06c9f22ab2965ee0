<Task>
  <SyncTable>
    <Name>prices</Name>
  </SyncTable>
</Task>
