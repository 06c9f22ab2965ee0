<Task>
  <SyncDatabase>
    <URL>hq:?task=Shop</URL>
    <CreateTable>true</CreateTable>
    <DeleteMissing>true</DeleteMissing>
  </SyncDatabase>
</Task>
