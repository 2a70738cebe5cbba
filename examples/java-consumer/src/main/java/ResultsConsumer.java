import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * What a tenant's team runs to follow its agents: it prints each result and resolution once.
 *
 * <pre>
 * mvn -q dependency:copy-dependencies
 * java -cp 'target/dependency/*' src/main/java/ResultsConsumer.java
 * </pre>
 */
public class ResultsConsumer {
  /** Copies of an event have one id. To outlast a restart, store the id in the transaction that acts on the event. */
  private static final Set<String> SEEN =
      Collections.newSetFromMap(
          new LinkedHashMap<>() {
            @Override
            protected boolean removeEldestEntry(Map.Entry<String, Boolean> eldest) {
              return size() > 100_000;
            }
          });

  public static void main(String[] args) throws IOException {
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
    var json = new ObjectMapper();

    try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(topic));
      while (true) {
        var records = consumer.poll(Duration.ofSeconds(1));
        for (var record : records) {
          var event = json.readTree(record.value());
          if (SEEN.add(event.path("id").asText())) handle(event.path("type").asText(), event.path("data"));
        }
        // Only after handling, so that a crash loses nothing.
        if (!records.isEmpty()) consumer.commitSync();
      }
    }
  }

  private static void handle(String type, JsonNode data) {
    if (type.equals("reach.progress")) return;
    var detail = data.has("error") ? data.path("error").path("type") : data.path("output");
    System.out.println(
        String.join(" ", type, data.path("request_id").asText(), data.path("status").asText(), detail.toString()));
  }
}
