// What a tenant's team runs to follow its agents: it prints each result and resolution once. It needs Java 25.
//
//   mvn -q dependency:copy-dependencies
//   java -cp 'target/dependency/*' src/main/java/ResultsConsumer.java
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Copies of an event have one id. To outlast a restart, store the id in the transaction that acts on the event. */
final SequencedSet<String> seen = new LinkedHashSet<>();

void main() {
  System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "warn");
  var environment = System.getenv();
  var tenant = environment.get("REACH_TENANT");
  var topic = environment.getOrDefault("REACH_TOPIC_PREFIX", "reach") + "." + tenant + ".results";
  Map<String, Object> settings =
      Map.of(
          "bootstrap.servers", environment.get("REACH_KAFKA_BROKERS"),
          "group.id", topic + ".example",
          "auto.offset.reset", "earliest",
          "enable.auto.commit", false,
          "enable.metrics.push", false);
  var json = new JsonMapper();

  try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
    consumer.subscribe(List.of(topic));
    while (true) {
      var records = consumer.poll(Duration.ofSeconds(1));
      for (var record : records) {
        var event = json.readTree(record.value());
        if (seen.add(event.path("id").asString())) handle(event.path("type").asString(), event.path("data"));
        if (seen.size() > 100_000) seen.removeFirst();
      }
      // Only after handling, so that a crash loses nothing.
      if (!records.isEmpty()) consumer.commitSync();
    }
  }
}

void handle(String type, JsonNode data) {
  if (type.equals("reach.progress")) return;
  var detail = data.has("error") ? data.path("error").path("type") : data.path("output");
  IO.println(
      String.join(" ", type, data.path("request_id").asString(), data.path("status").asString(), detail.toString()));
}
