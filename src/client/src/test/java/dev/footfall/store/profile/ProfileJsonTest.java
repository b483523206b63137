package dev.footfall.store.profile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.meta.Readiness;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Compares the lines with those of Jackson's generator. */
class ProfileJsonTest {
  @Test
  void namesAndTextsAreEscapedAsEverywhereElse() {
    Stream.concat(
            IntStream.range(0, 0x100).mapToObj(next -> "a" + (char) next),
            Stream.of("", "\u202e", "店", "😀"))
        .forEach(text -> assertSame(text, ValueType.STRING, text));
  }

  @Test
  void otherValuesAreWrittenAsEverywhereElse() {
    Stream.of(0.1, -0.0, 1e21, Double.MIN_VALUE, Double.NaN, Double.NEGATIVE_INFINITY, null)
        .forEach(value -> assertSame("n", ValueType.DOUBLE, value));
    assertSame("n", ValueType.BIGINT, Long.MIN_VALUE);
    assertSame("n", ValueType.INT, -1);
    assertSame("n", ValueType.decimal(12, 10), new BigDecimal("1E-10"));
    assertSame("n", ValueType.array(ValueType.STRING), List.of("\""));
  }

  private static void assertSame(String name, ValueType type, @Nullable Object value) {
    ViewSchema view =
        new ViewSchema(
            "v", List.of(new Column("id", ValueType.INT)), List.of(new Column(name, type)));
    Profile row = new Profile(List.of("7"), 1_500, new Object[] {value}, null);
    ValueType texts = ValueType.map(ValueType.STRING, ValueType.STRING);

    assertThat(
            new ProfileJson(view)
                .line(row, Map.of(name, new Readiness(true, 0)), Map.of(name, "stale")))
        .isEqualTo(
            ValueJson.object(
                json -> {
                  json.writeNumberField("id", 7);
                  ValueJson.writeField(json, name, type, value);
                  json.writeStringField("meta:as_of", "1970-01-01T00:00:01.500Z");
                  ValueJson.writeField(json, "meta:complete_from", texts, Map.of(name, "filling"));
                  ValueJson.writeField(json, "meta:status", texts, Map.of(name, "stale"));
                }));
  }
}
