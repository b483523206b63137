package dev.footfall.feast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FeastNamesTest {
  @ParameterizedTest
  @CsvSource({
    "stat:pv_1h, pv_1h",
    "model:risk, model_risk",
    "stat:stat:x, stat_x",
    "a:b:c, a_b_c",
    "stat:a__b, a_b",
    "stat:_x, x",
    "model:_x, model_x",
    "stat:mean price, mean price"
  })
  void aNameHasNothingThatFeastSplitsAt(String qualifier, String name) {
    assertThat(names(qualifier).all()).containsExactly(name);
  }

  @Test
  void aNameNeverFindsAFeatureWithAnotherPrefix() {
    assertThat(names("model:x", "stat:x").find(List.of("x", "model_x")))
        .map(Column::name)
        .containsExactly("stat:x", "model:x");
    assertThatThrownBy(() -> names("model:x").find(List.of("x")))
        .hasMessage("There is no feature 'x' among these of users: model_x");
  }

  @Test
  void featuresWithOneNameAreFoundOnlyByTheirQualifiers() {
    FeastNames names = names("model:x", "stat:model_x");

    assertThatThrownBy(() -> names.find(List.of("model_x")))
        .hasMessageContaining("'model:x' and 'stat:model_x' have the same name");
    assertThat(names.find(List.of("model:x"))).map(Column::name).containsExactly("model:x");
  }

  private static FeastNames names(String... qualifiers) {
    return new FeastNames(
        "users", Stream.of(qualifiers).map(name -> new Column(name, ValueType.INT)).toList());
  }
}
