package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import org.junit.jupiter.api.Test;

class DemandTest {
  @Test
  void aRequestCostsItsRowsTimesItsJoinsOrElseItsLength() {
    assertThat(Demand.ofRequest(body("u", 0), 3)).isEqualTo(Demand.SMALL);
    assertThat(Demand.ofRequest(body("u", 5), 2)).isEqualTo(Demand.SMALL);
    assertThat(Demand.ofRequest(body("u", 200), 0).cost()).isEqualTo(200);
    assertThat(Demand.ofRequest(body("u", 200), 3).cost()).isEqualTo(600);
    assertThat(Demand.ofRequest(body("u", 900), 3)).isEqualTo(Demand.LARGEST);
    assertThat(Demand.ofRequest(body("u".repeat(300 << 10), 1), 1).cost()).isEqualTo(300);
  }

  private static byte[] body(String user, int rows) {
    return "{\"context\":{\"user_id\":\"%s\"},\"rows\":[%s]}"
        .formatted(user, String.join(",", Collections.nCopies(rows, "{\"a\":1,\"b\":2}")))
        .getBytes(UTF_8);
  }
}
