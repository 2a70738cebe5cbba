import java.util.*;
import org.apache.kafka.clients.admin.*;

/** Arguments: the broker, then each user's name and password. kafkajs lacks this call. */
public class SetPasswords {
  public static void main(String[] args) throws Exception {
    var scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
    var changes = new ArrayList<UserScramCredentialAlteration>();
    for (int at = 1; at < args.length; at += 2)
      changes.add(new UserScramCredentialUpsertion(args[at], scram, args[at + 1]));
    try (var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", args[0]))) {
      admin.alterUserScramCredentials(changes).all().get();
    }
  }
}
