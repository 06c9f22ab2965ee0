<Task>
  <SyncTable>
    <Name>customers</Name>
    <Key>id</Key>
    <SQLCriteria>shop IN (:account, 'all')</SQLCriteria>
    <AllowInsert>customers</AllowInsert>
    <AllowUpdate>customers</AllowUpdate>
    <AllowDelete>customers</AllowDelete>
    <Field><Name>id</Name></Field>
    <Field><Name>shop</Name></Field>
    <Field><Name>email</Name></Field>
    <Field><Name>phone</Name></Field>
  </SyncTable>
</Task>
