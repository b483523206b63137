package dev.footfall.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.BigRange;

class ValueCodecTest {
  private static final String MOST = "99999999999999999999999999999999999999";

  @Property(seed = "1")
  void longsKeepTheirOrder(@ForAll long a, @ForAll long b) {
    check(ValueType.BIGINT, a, b, Long.compare(a, b));
  }

  @Property(seed = "2")
  void doublesKeepTheirOrder(@ForAll double a, @ForAll double b) {
    check(ValueType.DOUBLE, a, b, Double.compare(a, b));
  }

  @Property(seed = "3")
  void decimalsKeepTheirOrder(
      @ForAll @BigRange(min = "-" + MOST, max = MOST) BigInteger a,
      @ForAll @BigRange(min = "-" + MOST, max = MOST) BigInteger b) {
    check(ValueType.decimal(38, 3), new BigDecimal(a, 3), new BigDecimal(b, 3), a.compareTo(b));
  }

  @Property(seed = "4")
  void textsSortByTheirUtf8(@ForAll String a, @ForAll String b) {
    check(ValueType.STRING, a, b, Arrays.compareUnsigned(a.getBytes(UTF_8), b.getBytes(UTF_8)));
  }

  @Example
  void rowsSortFieldByFieldWithNullFirst() {
    ValueType row = ValueType.row(List.of("a", "b"), List.of(ValueType.STRING, ValueType.INT));
    check(row, List.of("a", 9), List.of("a\0", 1), -1);
    check(row, Arrays.asList("a", null), List.of("a", -5), -1);
  }

  @Example
  void nestedValuesReadBack() {
    ValueType type = ValueType.map(ValueType.STRING, ValueType.array(ValueType.INSTANT));
    Object value = Map.of("b", Arrays.asList(Instant.ofEpochSecond(-5, 7), null), "", List.of());
    check(type, value, value, 0);
  }

  private static void check(ValueType type, Object a, Object b, int order) {
    ByteWriter first = new ByteWriter();
    ByteWriter second = new ByteWriter();
    ValueCodec.write(type, a, first);
    ValueCodec.write(type, b, second);
    assertThat(Integer.signum(Arrays.compareUnsigned(first.toArray(), second.toArray())))
        .isEqualTo(Integer.signum(order));

    ByteReader both = ByteReader.of(first.write(second.toArray()).toArray());
    assertThat(ValueCodec.read(type, both)).isEqualTo(a);
    assertThat(ValueCodec.read(type, both)).isEqualTo(b);
    assertThat(both.hasMore()).isFalse();
  }
}
