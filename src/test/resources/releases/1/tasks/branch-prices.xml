<Task>
  <SyncTable>
    <URL>office:?task=Prices</URL>
    <Name>prices</Name>
    <Key>sku</Key>
    <DeleteMissing>true</DeleteMissing>
  </SyncTable>
</Task>
