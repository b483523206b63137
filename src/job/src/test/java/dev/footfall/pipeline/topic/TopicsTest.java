package dev.footfall.pipeline.topic;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TopicsTest {
  @Test
  void saysWhereKafkaDidNotAnswer() throws IOException {
    // Bound and not listening, so that connections are refused and nothing else can take the port.
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String address = "localhost:" + closed.getLocalPort();
      Settings settings =
          new Settings(
              Map.of("kafka.bootstrap.servers", address, "kafka.request.timeout.ms", "300"));
      try (Topics topics = new Topics(settings)) {
        assertThatThrownBy(() -> topics.holdsRecords("shop"))
            .isInstanceOf(FootfallException.class)
            .hasMessageContainingAll(
                "find the topic shop", address, "did not answer", "kafka.bootstrap.servers");
      }
    }
  }
}
