package dev.footfall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.local.CommandResult;
import dev.footfall.pipeline.deadletter.DeadLetters;
import dev.footfall.pipeline.deadletter.ResendHistory;
import dev.footfall.pipeline.deadletter.StoredDeadLetter;
import org.junit.jupiter.api.Test;

class DeadLettersCommandTest {
  @Test
  void anUnknownReasonListsTheValidReasons() {
    CommandResult result = CommandResult.of("dead-letters", "--reason=typo");

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("tombstone, malformed");
  }

  @Test
  void aLimitCannotBeCombinedWithAResend() {
    assertThat(
            CommandResult.of("dead-letters", "--reason=malformed", "--limit=1", "--resend")
                .status())
        .isEqualTo(2);
  }

  @Test
  void anExcerptIsShortAndEscaped() {
    byte[] value = ("\033[2J\n" + "x".repeat(300)).getBytes(UTF_8);
    RawRecord copy = new RawRecord(value, "a.csv:7", null);
    StoredDeadLetter deadLetter =
        new StoredDeadLetter(
            "malformed", "why", new Position(1, 2), ResendHistory.NONE, copy, true, null);

    assertThat(DeadLetterText.plain(deadLetter, DeadLetters.State.READY).lines())
        .containsExactly(
            "1@2  ready  (a.csv:7)", "  why", "  \"\\u001B[2J\\n" + "x".repeat(195) + "...\"");
  }
}
