<configuration>
  <appender name="errors" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <!-- Messages quote other people's text, which must not start a line or steer a terminal. -->
      <pattern>%d{"yyyy-MM-dd'T'HH:mm:ss'Z'", UTC} %-5level %replace(%msg){'[\p{Cc}\p{Zl}\p{Zp}]+', ' '}%n%ex</pattern>
      <charset>UTF-8</charset>
    </encoder>
  </appender>
  <logger name="rds" level="${rds.log:-INFO}"/>
  <!-- These repeat, with SQL, URLs or a stack trace, what RDS reports in its own words. -->
  <logger name="org.mariadb" level="OFF"/>
  <logger name="org.postgresql" level="ERROR"/>
  <logger name="org.apache.kafka" level="OFF"/>
  <logger name="org.quartz" level="OFF"/>
  <logger name="com.zaxxer.hikari" level="OFF"/>
  <logger name="org.springframework.boot.diagnostics" level="OFF"/>
  <logger name="org.springframework.boot.web.server" level="ERROR"/>
  <logger name="org.springframework.web" level="ERROR"/>
  <!-- It takes the pools, which close just after the server, for leaks. -->
  <logger name="org.apache.catalina.loader" level="ERROR"/>
  <logger name="org.flywaydb" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="errors"/>
  </root>
</configuration>
