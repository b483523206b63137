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
 * Lists all aggregate functions. A constant's name is its SQL name, unless it is a variant of
 * another function, which {@link #sqlName} gives. Fingerprints hash these names, so they must not
 * change.
 */
public enum AggregateFunction {
  COUNT(ResultTypes.FLINK, call -> new Count()),
  COUNT_DISTINCT(ResultTypes.FLINK, call -> new CountDistinct()),
  SUM(ResultTypes.FLINK, Sum::total),
  SUM_DISTINCT(ResultTypes.FLINK, call -> new OverDistinct(() -> Sum.total(call))),
  AVG(ResultTypes.FLINK, Sum::average),
  AVG_DISTINCT(ResultTypes.FLINK, call -> new OverDistinct(() -> Sum.average(call))),
  MIN(ResultTypes.FLINK, Extreme::least),
  MAX(ResultTypes.FLINK, Extreme::greatest),
  VAR_POP(ResultTypes.FLINK, call -> new Variance(call, 0, false)),
  VAR_SAMP(ResultTypes.FLINK, call -> new Variance(call, 1, false)),
  STDDEV_POP(ResultTypes.FLINK, call -> new Variance(call, 0, true)),
  STDDEV_SAMP(ResultTypes.FLINK, call -> new Variance(call, 1, true)),
  SKEWNESS(ResultTypes.STATISTIC, Skewness::new),
  KURTOSIS(ResultTypes.STATISTIC, Kurtosis::new),
  MEDIAN(ResultTypes.STATISTIC, call -> new Percentile(call, 0.5)),
  PERCENTILE(
      ResultTypes.STATISTIC,
      call -> new Percentile(call, call.constants().get(0).doubleValue()),
      FRACTION),
  FIRST_VALUE(ResultTypes.ELEMENT, call -> new TopN(call, TopN.Order.EARLIEST)),
  FIRST_N(ResultTypes.ARRAY, call -> new TopN(call, TopN.Order.EARLIEST), SIZE),
  LAST_VALUE(ResultTypes.ELEMENT, call -> new TopN(call, TopN.Order.LATEST)),
  LAST_N(ResultTypes.ARRAY, call -> new TopN(call, TopN.Order.LATEST), SIZE),
  LAST_N_DISTINCT(ResultTypes.ARRAY, call -> new TopN(call, TopN.Order.LATEST_DISTINCT), SIZE),
  LARGEST_N(ResultTypes.ARRAY, call -> new TopN(call, TopN.Order.LARGEST), SIZE),
  SMALLEST_N(ResultTypes.ARRAY, call -> new TopN(call, TopN.Order.SMALLEST), SIZE),
  MAX_BY(ResultTypes.ELEMENT_BY, call -> new TopN(call, TopN.Order.LARGEST)),
  MAX_BY_N(ResultTypes.ARRAY_BY, call -> new TopN(call, TopN.Order.LARGEST), SIZE),
  MIN_BY(ResultTypes.ELEMENT_BY, call -> new TopN(call, TopN.Order.SMALLEST)),
  MIN_BY_N(ResultTypes.ARRAY_BY, call -> new TopN(call, TopN.Order.SMALLEST), SIZE),
  MOST_FREQUENT(ResultTypes.ARRAY, MostFrequent::new, SIZE),
  VALUE_COUNTS(ResultTypes.COUNTS, Breakdown::counts),
  SUM_BY(ResultTypes.SUMS, Breakdown::sums),
  SESSION_COUNT(ResultTypes.COUNT, SessionCount::new, LENGTH),
  CURRENT_SESSION_EVENTS(ResultTypes.COUNT, CurrentSession::events, LENGTH),
  CURRENT_SESSION_SECONDS(ResultTypes.COUNT, CurrentSession::seconds, LENGTH),
  CURRENT_SESSION_START(ResultTypes.ELEMENT, CurrentSession::start, LENGTH),
  DECAYED_SUM(ResultTypes.STATISTIC, DecayedSum::new, LENGTH, STEP),
  APPROX_COUNT_DISTINCT(ResultTypes.COUNT, call -> new ApproxCountDistinct()),
  APPROX_PERCENTILE(ResultTypes.STATISTIC, ApproxPercentile::new, FRACTION),
  /** Keeps a key's newest rows for other aggregates to read. See {@link RowRanking}. */
  ROW_NUMBER(ResultTypes.COUNT, RowRanking::new);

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
    return resultTypes.arguments();
  }

  /** The constants that follow the per-event arguments. */
  public List<Parameter> parameters() {
    return parameters;
  }

  /** Returns the name by which SQL calls the function, which its variants share. */
  public String sqlName() {
    return switch (this) {
      case COUNT_DISTINCT -> "COUNT";
      case SUM_DISTINCT -> "SUM";
      case AVG_DISTINCT -> "AVG";
      case MAX_BY_N -> "MAX_BY";
      case MIN_BY_N -> "MIN_BY";
      default -> name();
    };
  }

  /** Returns the variant that a call with this many operands means. */
  public AggregateFunction withOperands(int count) {
    return switch (this) {
      case MAX_BY -> count == 3 ? MAX_BY_N : this;
      case MIN_BY -> count == 3 ? MIN_BY_N : this;
      default -> this;
    };
  }

  /** Whether the only argument must be the {@code event_time} column itself. */
  public boolean takesEventTime() {
    return switch (this) {
      case SESSION_COUNT, CURRENT_SESSION_EVENTS, CURRENT_SESSION_SECONDS, CURRENT_SESSION_START ->
          true;
      default -> false;
    };
  }

  /** Whether the result depends on the times of the events that are inside the window. */
  public boolean readsTime() {
    return switch (this) {
      case FIRST_VALUE, FIRST_N, LAST_VALUE, LAST_N, LAST_N_DISTINCT, DECAYED_SUM -> true;
      default -> takesEventTime();
    };
  }

  /** Whether the result is a count. Over no events a count is 0, and any other result is NULL. */
  public boolean counts() {
    return switch (this) {
      case COUNT, COUNT_DISTINCT, APPROX_COUNT_DISTINCT, SESSION_COUNT, CURRENT_SESSION_EVENTS ->
          true;
      default -> false;
    };
  }

  public boolean approximate() {
    return this == APPROX_COUNT_DISTINCT || this == APPROX_PERCENTILE;
  }

  /**
   * The result type of a function that is not built in. Throws IllegalArgumentException, with a
   * message for users, for argument types that the function does not take.
   */
  public ValueType resultType(List<ValueType> argumentTypes) {
    return resultTypes.result(sqlName(), argumentTypes);
  }

  /** Throws IllegalArgumentException, with a message for users, if the call is not supported. */
  public void check(AggregateCall call, TimeWindow window) {
    if (parameters.contains(SIZE)
        && call.constants().get(0).longValue() > CollectionSize.ELEMENTS) {
      throw new IllegalArgumentException(
          sqlName() + " keeps at most " + CollectionSize.ELEMENTS + " elements");
    }
    if (builtIn() && this != COUNT && this != COUNT_DISTINCT && this != MIN && this != MAX) {
      ResultTypes.number(sqlName(), call.argumentTypes().get(0));
    }
    create(call).check(window);
  }
}
