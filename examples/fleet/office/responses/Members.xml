<Task>
  <SyncTable><SQL>SELECT Email, Name FROM ccMembers</SQL></SyncTable>
</Task>
