package dev.footfall.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.value.ValueType;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ViewSchemaTest {
  @Test
  void aNameThatTwoFeaturesShareHasTheIndexOfTheOneThatIsFound() {
    List<Column> features =
        Stream.of("model:x", "stat:x", "other:y")
            .map(name -> new Column(name, ValueType.BIGINT))
            .toList();
    ViewSchema view = new ViewSchema("v", List.of(), features);

    assertThat(view.featureIndexes())
        .isEqualTo(Map.of("model:x", 0, "stat:x", 1, "x", 1, "other:y", 2));
    assertThat(view.feature("x").name()).isEqualTo("stat:x");
  }
}
