<Site>
  <Setting><Name>keep-runs</Name><Value>90d</Value></Setting>
  <Account><Name>north</Name><Group>shops</Group><ExpectEvery>15m</ExpectEvery></Account>
  <Account><Name>south</Name><Group>shops</Group><ExpectEvery>15m</ExpectEvery></Account>
  <Account><Name>prometheus</Name><Monitor>true</Monitor></Account>
  <Response><Name>Members</Name><Read>shops</Read></Response>
</Site>
