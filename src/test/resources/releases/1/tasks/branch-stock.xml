<Task>
  <SyncTable>
    <URL>office:?task=Stock</URL>
    <Name>stock</Name>
    <Key>sku</Key>
    <DeleteMissing>true</DeleteMissing>
    <MaxDelete>50%</MaxDelete>
    <CompareEvery>600</CompareEvery>
    <Field><Name>sku</Name></Field>
    <Field><Name>amount</Name><Type>Integer</Type><Value>0</Value></Field>
  </SyncTable>
  <RunSQL><SQL>DELETE FROM stock WHERE sku = 'none'</SQL></RunSQL>
</Task>
