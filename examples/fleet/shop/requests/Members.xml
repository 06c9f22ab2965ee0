<Task>
  <SyncTable>
    <URL>hq:?task=Members</URL>
    <Name>ccMembers</Name>
    <Key>Email</Key>
    <DeleteMissing>true</DeleteMissing>
  </SyncTable>
</Task>
