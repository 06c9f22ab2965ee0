<Task>
  <SendTable>
    <URL>office:?task=Takings</URL>
    <SQL>SELECT 'anvil' AS sku, 360 AS total</SQL>
  </SendTable>
</Task>
