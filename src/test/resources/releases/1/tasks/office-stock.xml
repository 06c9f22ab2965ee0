<Task>
  <SyncTable>
    <Name>stock</Name>
    <Key>sku</Key>
    <Track>stock</Track>
  </SyncTable>
</Task>
