package dev.footfall.aggregate;

import static dev.footfall.aggregate.Parameter.FRACTION;
import static dev.footfall.aggregate.Parameter.LENGTH;
import static dev.footfall.aggregate.Parameter.SIZE;
import static dev.footfall.aggregate.Parameter.STEP;

import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.function.Function;

/**
 * Lists all aggregate functions. A constant's name is its SQL name, except that {@code
 * COUNT_DISTINCT} is written {@code COUNT(DISTINCT x)}. Fingerprints hash these names, so they must
 * not change.
 */
public enum AggregateFunction {
  COUNT(ResultTypes.FLINK, call -> new Count()),
  COUNT_DISTINCT(ResultTypes.FLINK, call -> new CountDistinct()),
  SUM(ResultTypes.FLINK, Sum::total),
  AVG(ResultTypes.FLINK, Sum::average),
  MIN(ResultTypes.FLINK, Extreme::least),
  MAX(ResultTypes.FLINK, Extreme::greatest),
  VAR_POP(ResultTypes.FLINK, call -> new Variance(call, 0, false)),
  VAR_SAMP(ResultTypes.FLINK, call -> new Variance(call, 1, false)),
  STDDEV_POP(ResultTypes.FLINK, call -> new Variance(call, 0, true)),
  STDDEV_SAMP(ResultTypes.FLINK, call -> new Variance(call, 1, true)),
  SKEWNESS(ResultTypes.STATISTIC, Skewness::new),
  KURTOSIS(ResultTypes.STATISTIC, Kurtosis::new),
  MEDIAN(ResultTypes.STATISTIC, Median::new),
  FIRST_VALUE(ResultTypes.ELEMENT, call -> new TopN(call, TopN.Order.EARLIEST)),
  FIRST_N(ResultTypes.ARRAY, call -> new TopN(call, TopN.Order.EARLIEST), SIZE),
  LAST_VALUE(ResultTypes.ELEMENT, call -> new TopN(call, TopN.Order.LATEST)),
  LAST_N(ResultTypes.ARRAY, call -> new TopN(call, TopN.Order.LATEST), SIZE),
  LAST_N_DISTINCT(ResultTypes.ARRAY, call -> new TopN(call, TopN.Order.LATEST_DISTINCT), SIZE),
  LARGEST_N(ResultTypes.ARRAY, call -> new TopN(call, TopN.Order.LARGEST), SIZE),
  SMALLEST_N(ResultTypes.ARRAY, call -> new TopN(call, TopN.Order.SMALLEST), SIZE),
  MOST_FREQUENT(ResultTypes.ARRAY, MostFrequent::new, SIZE),
  VALUE_COUNTS(ResultTypes.COUNTS, Breakdown::counts),
  SUM_BY(ResultTypes.SUMS, Breakdown::sums),
  SESSION_COUNT(ResultTypes.COUNT, SessionCount::new, LENGTH),
  DECAYED_SUM(ResultTypes.STATISTIC, DecayedSum::new, LENGTH, STEP),
  APPROX_COUNT_DISTINCT(ResultTypes.COUNT, call -> new ApproxCountDistinct()),
  APPROX_PERCENTILE(ResultTypes.STATISTIC, ApproxPercentile::new, FRACTION);

  private final ResultTypes resultTypes;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Function<AggregateCall, Aggregate> factory;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<Parameter> parameters;

  AggregateFunction(
      ResultTypes resultTypes,
      Function<AggregateCall, Aggregate> factory,
      Parameter... parameters) {
    this.resultTypes = resultTypes;
    this.factory = factory;
    this.parameters = List.of(parameters);
  }

  /** Creates an empty aggregate for the call. */
  public Aggregate create(AggregateCall call) {
    return factory.apply(call);
  }

  /** Whether Flink has this function and gives its result type. Footfall declares the others. */
  public boolean builtIn() {
    return resultTypes == ResultTypes.FLINK;
  }

  /** Returns the number of per-event arguments. COUNT and COUNT_DISTINCT accept any number. */
  public int arguments() {
    return resultTypes == ResultTypes.SUMS ? 2 : 1;
  }

  /** The constants that follow the per-event arguments. */
  public List<Parameter> parameters() {
    return parameters;
  }

  /** Whether the only argument must be the {@code event_time} column itself. */
  public boolean takesEventTime() {
    return this == SESSION_COUNT;
  }

  /**
   * The result type of a function that is not built in. Throws IllegalArgumentException, with a
   * message for users, for argument types that the function does not take.
   */
  public ValueType resultType(List<ValueType> argumentTypes) {
    return resultTypes.result(name(), argumentTypes);
  }

  /** Throws IllegalArgumentException, with a message for users, if the call is not supported. */
  public void check(AggregateCall call, TimeWindow window) {
    if (parameters.contains(SIZE)
        && call.constants().get(0).longValue() > CollectionSize.ELEMENTS) {
      throw new IllegalArgumentException(
          name() + " keeps at most " + CollectionSize.ELEMENTS + " elements");
    }
    if (builtIn() && this != COUNT && this != COUNT_DISTINCT && this != MIN && this != MAX) {
      ResultTypes.number(name(), call.argumentTypes().get(0));
    }
    create(call).check(window);
  }
}
