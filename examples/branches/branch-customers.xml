<Task>
  <SyncTable>
    <URL>office:?task=Customers</URL>
    <Name>customers</Name>
    <Key>id</Key>
    <CreateTable>true</CreateTable>
    <DeleteMissing>true</DeleteMissing>
    <WriteBack>Insert, Update, Delete</WriteBack>
  </SyncTable>
</Task>
