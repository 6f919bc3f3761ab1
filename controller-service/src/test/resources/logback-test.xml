<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="org.apache.ratis" level="error"/>
  <root level="warn">
    <appender-ref ref="console"/>
  </root>
</configuration>
