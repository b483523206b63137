package dev.footfall.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TypeTextTest {
  @Test
  void itReadsNestedTypesWhateverTheirFieldsAreCalled() {
    ValueType row =
        ValueType.row(
            List.of("a`, >", "b"),
            List.of(ValueType.decimal(12, 3), ValueType.array(ValueType.INSTANT)));

    assertThat(
            TypeText.parse(
                "MAP<STRING, ROW<`a``, >` DECIMAL(12, 3), `b` ARRAY<TIMESTAMP_LTZ(3)>>>"))
        .isEqualTo(ValueType.map(ValueType.STRING, row));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "TEXT", "ARRAY", "ARRAY<INT", "MAP<INT>", "INT>", "ROW<a INT>"})
  void itRefusesAnyOtherText(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> TypeText.parse(text));
  }
}
