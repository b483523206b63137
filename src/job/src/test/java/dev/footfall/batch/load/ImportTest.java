package dev.footfall.batch.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.schema.Column;
import dev.footfall.schema.UserField;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.meta.Erasures;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ImportTest {
  private static final long ERASED_AT = 1_000;
  private static final long NEVER = Long.MIN_VALUE;

  /** User 7 was erased, in a pipeline that reads its users from the numeric field account. */
  private static final Erasures ERASURES =
      new Erasures(
          1,
          0,
          Map.of(Erasures.hash("7"), ERASED_AT),
          ERASED_AT,
          Set.of(),
          Set.of(),
          Set.of(new UserField("t", "account", true)));

  private static final ViewSchema VIEW =
      new ViewSchema(
          "v",
          List.of(new Column("shop", ValueType.STRING), new Column("Account", ValueType.STRING)),
          List.of());

  @Test
  void onlyTheUserColumnCountsIfTheViewHasOne() {
    assertThat(Import.erasedAt(VIEW, List.of("7", "8"), 0, ERASURES)).isEqualTo(ERASED_AT);
    assertThat(Import.erasedAt(VIEW, List.of("8", "7"), 0, ERASURES)).isEqualTo(NEVER);
  }

  @Test
  void withoutAUserColumnAKeyNamedAfterTheUserFieldCounts() {
    assertThat(Import.erasedAt(VIEW, List.of("8", "007"), -1, ERASURES)).isEqualTo(ERASED_AT);
    assertThat(Import.erasedAt(VIEW, List.of("7", "8"), -1, ERASURES)).isEqualTo(NEVER);
  }
}
