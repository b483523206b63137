package dev.footfall.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.window.ViewWindows;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class MinuteEdgesTest {
  @Test
  void eachEdgeTakesAPageViewFromAsManyUsersAsAsked() {
    ClassLoader loader = getClass().getClassLoader();
    String text = Servers.resource("features.sql").replace("${topic}", "bench");
    Definitions definitions = DefinitionCompiler.compile(text, "features.sql", loader);
    EventEvaluator evaluator =
        new EventEvaluator(definitions, definitions.onlyTable(), Settings.DEFAULTS, loader);
    ViewWindows windows = ViewWindows.inMemory(definitions.views().get(0), loader);
    List<RawRecord> views =
        new MinuteEdges(Workload.START, Duration.ofSeconds(117)).pageViews(300).toList();
    for (RawRecord view : views) {
      var accepted = (EventEvaluator.Accepted) evaluator.evaluate(view, Long.MAX_VALUE / 2);
      windows.add(accepted.inputsOf(0).get(0), Long.MAX_VALUE);
    }
    List<String> users = views.stream().map(Workload::user).distinct().toList();

    assertThat(activeAt(windows, users, -1)).isEqualTo(600);
    assertThat(activeAt(windows, users, 0)).isEqualTo(300);
    assertThat(activeAt(windows, users, 60_000)).isZero();
  }

  private static long activeAt(ViewWindows windows, List<String> users, long millisAfterEdge) {
    windows.advance(Workload.START.toEpochMilli() + millisAfterEdge);
    return users.stream().filter(user -> windows.read(user).values()[0].equals(1L)).count();
  }
}
