<Task>
  <ReceiveTable>
    <Name>takings</Name>
    <Key>sku</Key>
    <Field><Name>sku</Name></Field>
    <Field><Name>total</Name></Field>
  </ReceiveTable>
</Task>
