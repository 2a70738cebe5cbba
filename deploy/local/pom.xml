<!-- Apache Kafka's broker, as its makers publish it on Maven Central. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>agent-reach</groupId>
  <artifactId>local-kafka</artifactId>
  <version>1</version>
  <dependencies>
    <!-- First, so that its slf4j-api wins over the older one that Kafka names. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>2.0.20</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>4.4.0</version>
    </dependency>
  </dependencies>
</project>
