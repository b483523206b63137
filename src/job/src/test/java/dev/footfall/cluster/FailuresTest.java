package dev.footfall.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;

class FailuresTest {
  private final IOException timeout = new IOException("Timeout(3999ms)");

  @Test
  void ourMessageIsFoundInEveryKindOfOurExceptions() {
    assertThat(Failures.cause(new ExecutionException(new FootfallException("Fix it.", timeout))))
        .isEqualTo("Fix it.");
    assertThat(
            Failures.cause(
                new RuntimeException("Restart", new UnavailableException("Start HBase.", timeout))))
        .isEqualTo("Start HBase.");
  }

  @Test
  void otherwiseTheInnermostCauseIsGiven() {
    assertThat(Failures.cause(new RuntimeException("Restart", timeout)))
        .isEqualTo("java.io.IOException: Timeout(3999ms)");
  }
}
