package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ScriptTest {
  @Test
  void theClientGetsEveryStatementEnded() {
    assertThat(
            Script.forClient(
                "\uFEFF-- first\r\nSELECT ';' -- why\r\n; SHOW\tTABLES;; CALL p('杭') -- go",
                "s.sql"))
        .isEqualTo("SELECT ';';\nSHOW\tTABLES;\nCALL p('杭');\n");
  }

  @Test
  void anOpenQuoteIsRefusedBeforeAnythingRuns() {
    assertThatThrownBy(() -> Script.forClient("SHOW TABLES;\nCALL p('x);\n", "s.sql"))
        .hasMessageContainingAll("s.sql:2", "never closed");
  }
}
