package dev.footfall.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import java.io.StringWriter;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReplyTest {
  @Test
  void linesThatAreCutShortEndInAnError() {
    Stream<String> lines =
        Stream.of("{}", "")
            .map(
                line -> {
                  if (line.isEmpty()) {
                    throw new FootfallException("HBase has gone.");
                  }
                  return line;
                });
    StringWriter out = new StringWriter();

    assertThatThrownBy(() -> ((Reply.Lines) Reply.lines(lines)).writeTo(out))
        .hasMessage("HBase has gone.");

    assertThat(out.toString().lines())
        .containsExactly("{}", "{\"error\":\"The answer is cut short. HBase has gone.\"}");
  }
}
