<Site>
  <Remote><Name>hq</Name><URL>env:HQ_URL</URL><Secret>env:HQ_TOKEN</Secret></Remote>
  <Request><Name>Members</Name><Every>5</Every></Request>
</Site>
