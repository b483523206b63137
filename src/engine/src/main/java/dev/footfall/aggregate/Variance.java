package dev.footfall.aggregate;

import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Computes the population and sample variances and standard deviations. */
final class Variance extends PowerSums {
  private static final MathContext PRECISION = new MathContext(80);

  private final ValueType resultType;
  private final int correction;
  private final boolean root;

  /** The correction is 0 for a population and 1 for a sample. */
  Variance(AggregateCall call, int correction, boolean root) {
    super(call, 2);
    this.resultType = call.resultType();
    this.correction = correction;
    this.root = root;
  }

  @Override
  public @Nullable Object result(long asOf) {
    if (count <= correction) {
      return null;
    }
    if (type.floating()) {
      Dyadic divisor = Dyadic.of(count).times(Dyadic.of(count - correction));
      double variance = finite() ? moment(2).dividedBy(divisor) : Double.NaN;
      return Results.floating(root ? Math.sqrt(variance) : variance, resultType);
    }
    BigDecimal variance = type.integral() ? truncatedVariance() : decimalVariance();
    return Results.exact(root ? variance.sqrt(PRECISION) : variance, 1, resultType);
  }

  /** Computes (S2 - S1 * S1 / n) / n as Flink does for integers, where both divisions truncate. */
  private BigDecimal truncatedVariance() {
    BigDecimal squares =
        new BigDecimal(moment(2).toInteger())
            .divide(new BigDecimal(count), 0, RoundingMode.CEILING);
    return squares.divide(new BigDecimal(count - correction), 0, RoundingMode.DOWN);
  }

  private BigDecimal decimalVariance() {
    BigInteger divisor = BigInteger.valueOf(count).multiply(BigInteger.valueOf(count - correction));
    return new BigDecimal(moment(2).toInteger(), 2 * type.scale())
        .divide(new BigDecimal(divisor), PRECISION);
  }
}
