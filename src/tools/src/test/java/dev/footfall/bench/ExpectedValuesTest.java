package dev.footfall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.feature.Definitions;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.window.ViewWindows;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests that the benchmark's check accepts the engine's values and rejects wrong ones. */
class ExpectedValuesTest {
  private final ExpectedValues expected = new ExpectedValues();
  private ViewWindows windows;

  @BeforeEach
  void readSomeWeeks() {
    ClassLoader loader = getClass().getClassLoader();
    String text = Servers.resource("features.sql").replace("${topic}", "bench");
    Definitions definitions = DefinitionCompiler.compile(text, "features.sql", loader);
    EventEvaluator evaluator =
        new EventEvaluator(definitions, definitions.onlyTable(), Settings.DEFAULTS, loader);
    windows = ViewWindows.inMemory(definitions.views().get(0), loader);
    Set<String> seen = new HashSet<>();
    Workload.TRAFFIC
        .history(20_000, Duration.ofDays(45), Workload.START)
        .forEachRemaining(
            record -> {
              expected.add(record);
              if (!seen.add(new String(record.value(), UTF_8))) {
                return;
              }
              var accepted =
                  (EventEvaluator.Accepted) evaluator.evaluate(record, Long.MAX_VALUE / 2);
              windows.add(accepted.inputsOf(0).get(0), Long.MAX_VALUE);
              windows.advance(accepted.row().time() + 1);
            });
  }

  @Test
  void expectsOtherValuesOfAJobThatCountsDuplicates() {
    assertThatThrownBy(
            () -> expected.countingDuplicates().check(user -> windows.read(user).values()))
        .hasMessageContaining("Wrong values for user");
  }

  @Test
  void passesTheEngineButNotValuesOfAnotherDay() {
    assertThat(expected.check(user -> windows.read(user).values())).isGreaterThan(32);

    windows.advance(windows.clock() + Duration.ofDays(1).toMillis());

    assertThatThrownBy(() -> expected.check(user -> windows.read(user).values()))
        .hasMessageContaining("Wrong values for user");
    assertThatThrownBy(() -> expected.check(user -> null)).hasMessageContaining("null, not [");
  }
}
