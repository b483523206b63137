package dev.footfall.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SumTest {
  @Property(seed = "11", tries = 300)
  void doublesSumToTheNearestDoubleOfTheTrueSum(@ForAll List<Long> bits) {
    List<Double> values =
        bits.stream().map(Double::longBitsToDouble).filter(Double::isFinite).toList();
    BigDecimal truth =
        values.stream().map(BigDecimal::new).reduce(BigDecimal.ZERO, BigDecimal::add);

    assertThat(sum(ValueType.DOUBLE, values).result(0))
        .isEqualTo(values.isEmpty() ? null : Double.parseDouble(truth.toString()));
  }

  @Example
  void aHugeValueLeavesNoTrace() {
    Sum sum = sum(ValueType.DOUBLE, List.of(0.1, 1e300, Double.NaN, Double.POSITIVE_INFINITY));
    assertThat(sum.result(0)).isEqualTo(Double.NaN);

    sum.subtract(partial(ValueType.DOUBLE, Double.NaN));
    assertThat(sum.result(0)).isEqualTo(Double.POSITIVE_INFINITY);

    sum.subtract(partial(ValueType.DOUBLE, Double.POSITIVE_INFINITY));
    sum.subtract(partial(ValueType.DOUBLE, 1e300));
    assertThat(sum.result(0)).isEqualTo(0.1);
  }

  @Example
  void longsMayOverflowOnTheWay() {
    List<Long> values = List.of(Long.MAX_VALUE, Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE);
    assertThat(sum(ValueType.BIGINT, values).result(0)).isEqualTo(-2L);
  }

  private static Sum sum(ValueType type, List<?> values) {
    Sum sum = new Sum(type, type, false);
    values.forEach(value -> sum.merge(partial(type, value)));
    return sum;
  }

  private static ByteReader partial(ValueType type, Object value) {
    ByteWriter bytes = new ByteWriter();
    ValueCodec.write(type, value, bytes);
    Sum one = new Sum(type, type, false);
    one.add(0, ByteReader.of(bytes.toArray()));
    one.write(bytes.clear());
    return ByteReader.of(bytes.toArray());
  }
}
