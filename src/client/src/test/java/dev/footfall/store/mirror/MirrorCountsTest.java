package dev.footfall.store.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.store.mirror.MirrorCounts.Outcome;
import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.SubstituteLogger;

class MirrorCountsTest {
  @Test
  void eachCauseIsLoggedOnce() {
    Queue<SubstituteLoggingEvent> logged = new ArrayDeque<>();
    MirrorCounts counts = new MirrorCounts(new SubstituteLogger("mirror", logged, false));

    for (int read = 0; read < 3; read++) {
      counts.explain(Outcome.UNAVAILABLE, "late");
      counts.explain(Outcome.UNAVAILABLE, "wrong password");
      counts.explain(Outcome.NOT_COPIED, "copying");
    }

    assertThat(logged)
        .map(event -> event.getLevel() + " " + event.getArgumentArray()[0])
        .containsExactly("WARN late", "WARN wrong password", "INFO copying");
  }
}
