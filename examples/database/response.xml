<Task>
  <SyncDatabase>
    <Exclude>audit_*, customers.password</Exclude>
    <Table>
      <Name>customers</Name>
      <SQLCriteria>shop = :account</SQLCriteria>
    </Table>
    <Table>
      <Name>orders</Name>
      <SQLCriteria>customer IN (SELECT id FROM customers WHERE shop = :account)</SQLCriteria>
    </Table>
  </SyncDatabase>
</Task>
