package dev.footfall.event;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DuplicateRuleTest {
  @Test
  void anEventIsADuplicateWithinTheMemoryOfAnyAcceptedTime() {
    DuplicateRule rule = new DuplicateRule(100);
    long[] accepted = {1_000, 2_000};

    assertThat(rule.accept(900, accepted)).isNull();
    assertThat(rule.accept(2_100, accepted)).isNull();
    assertThat(rule.accept(899, accepted)).containsExactly(1_000, 2_000, 899);
    assertThat(rule.accept(1_101, accepted)).containsExactly(1_000, 2_000, 1_101);
    assertThat(rule.accept(5, null)).containsExactly(5);
  }

  @Test
  void onlyATableWithAnEventIdHasDuplicates() {
    EventTable.Field id = new EventTable.Field("event_id", ValueType.STRING, "event_id");

    assertThat(rule(id).repeats(0, 24 * 3_600_000)).isTrue();
    assertThat(rule().repeats(0, 0)).isFalse();
  }

  private static DuplicateRule rule(EventTable.Field... more) {
    return DuplicateRule.of(
        Tables.of("t", EventTable.Format.JSON, Map.of(), more), Settings.DEFAULTS);
  }
}
