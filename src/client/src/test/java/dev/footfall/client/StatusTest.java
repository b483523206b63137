package dev.footfall.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.store.profile.StatusRule.Outcome;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class StatusTest {
  @Test
  void theStoresRuleHasAnOutcomeOfEachName() {
    assertThat(Arrays.toString(Outcome.values())).isEqualTo(Arrays.toString(Status.values()));
  }
}
