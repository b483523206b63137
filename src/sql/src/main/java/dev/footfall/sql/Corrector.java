package dev.footfall.sql;

import dev.footfall.scalar.Narrowing;
import dev.footfall.scalar.Operation;
import dev.footfall.value.ValueType;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;

/**
 * Rewrites one valid expression so that it avoids the faults of Flink's functions. {@link
 * NumberCorrections}, {@link TimeCorrections} and {@link JsonCorrections} know the faults.
 *
 * <p>A whole number that may overflow its type is computed as a BIGINT. Such a <em>wide</em> value
 * stays wide through the calls that can take it, and is checked against its own type before any
 * other call sees it.
 */
final class Corrector {
  private static final Set<String> TAKE_WIDE =
      Set.of(
          ("+ - * / % MOD ABS SIGN FLOOR CEIL SQRT POWER EXP LN LOG LOG2 LOG10 CAST TRY_CAST CASE"
                  + " IF IFNULL NULLIF COALESCE GREATEST LEAST PREDICT")
              .split(" "));
  private static final Set<String> TAKE_WIDE_FIRST =
      Set.of("ROUND", "TRUNCATE", "TO_TIMESTAMP_LTZ", "FROM_UNIXTIME");
  private static final Set<SqlKind> TESTS =
      Set.of(
          SqlKind.NOT_IN,
          SqlKind.IS_DISTINCT_FROM,
          SqlKind.IS_NOT_DISTINCT_FROM,
          SqlKind.BETWEEN,
          SqlKind.IS_NULL,
          SqlKind.IS_NOT_NULL);

  private final Planner planner;
  private final Function<String, Traits> cells;
  private final Typing declared;
  private final Typing computed;
  private final Ranges ranges;

  /** The declared type of each wide node. */
  private final IdentityHashMap<SqlNode, ValueType> wide = new IdentityHashMap<>();

  private boolean corrected;

  Corrector(Planner planner, Function<String, Traits> cells) {
    this.planner = planner;
    this.cells = cells;
    declared = new Typing(planner, cell -> cells.apply(cell).declared());
    computed = new Typing(planner, cell -> cells.apply(cell).computed());
    ranges = new Ranges(computed);
  }

  SqlNode rewrite(SqlNode node) {
    if (node instanceof SqlIdentifier name) {
      return cell(name);
    } else if (!(node instanceof SqlCall)) {
      return node;
    }
    SqlCall call = Trees.withOperands((SqlCall) node, this::rewrite);
    boolean hasWide = Trees.operands(call).stream().anyMatch(wide::containsKey);
    SqlCall fitted = !hasWide || takesWide(node, call) ? call : Trees.withOperands(call, this::fit);
    Optional<SqlNode> replacement =
        new NumberCorrections(this)
            .rewrite(fitted)
            .or(() -> new TimeCorrections(this, planner.zone()).rewrite(fitted))
            .or(() -> new JsonCorrections(this).rewrite(fitted));
    SqlNode rewritten = replacement.orElse(fitted);
    if (hasWide || replacement.isPresent()) {
      declared
          .of(node)
          .filter(type -> type.numeric() && !computed.of(rewritten).equals(Optional.of(type)))
          .ifPresent(type -> wide.put(rewritten, type));
    }
    return rewritten;
  }

  /** Returns the traits of the whole expression, once it has been rewritten. */
  Traits traits(SqlNode rewritten, ValueType declaredType, ValueType computedType) {
    Range range = computedType.integral() ? ranges.of(rewritten) : Range.of(computedType);
    return new Traits(declaredType, computedType, range, corrected);
  }

  /** The types of rewritten nodes. */
  Typing types() {
    return computed;
  }

  Ranges ranges() {
    return ranges;
  }

  /** Notes whether a replacement can change the expression's value; see {@link Traits}. */
  void corrects(boolean value) {
    corrected |= value;
  }

  /** Returns a call of an operation that never gives NULL. The first argument must have a type. */
  SqlNode call(Operation operation, ValueType result, SqlNode... arguments) {
    return call(operation, result, false, arguments);
  }

  SqlNode call(Operation operation, ValueType result, boolean nullable, SqlNode... arguments) {
    ValueType first = computed.of(arguments[0]).orElseThrow();
    return Trees.call(
        planner.register(new CorrectedFunction(operation, first, result, nullable)), arguments);
  }

  private SqlNode cell(SqlIdentifier name) {
    Traits cell = cells.apply(name.getSimple());
    corrects(cell.corrected());
    if (!cell.computed().equals(cell.declared())) {
      wide.put(name, cell.declared());
    }
    return ranges.note(name, cell.range());
  }

  private boolean takesWide(SqlNode original, SqlCall call) {
    List<SqlNode> operands = Trees.operands(call);
    boolean accepted =
        TAKE_WIDE.contains(Trees.name(call))
            || call.isA(SqlKind.COMPARISON)
            || call.isA(TESTS)
            || (TAKE_WIDE_FIRST.contains(Trees.name(call))
                && operands.stream().skip(1).noneMatch(wide::containsKey));
    return accepted
        && operands.stream().map(wide::get).filter(Objects::nonNull).allMatch(ValueType::numeric)
        && declared
            .of(original)
            .flatMap(own -> computed.of(call).filter(type -> holdsTheSameValues(own, type)))
            .isPresent();
  }

  private static boolean holdsTheSameValues(ValueType own, ValueType wider) {
    return own.equals(wider)
        || (own.integral() && wider.integral())
        || (own.kind() == ValueType.Kind.DECIMAL
            && wider.kind() == ValueType.Kind.DECIMAL
            && own.scale() == wider.scale());
  }

  private SqlNode fit(SqlNode operand) {
    ValueType own = wide.get(operand);
    return own == null ? operand : call(new Narrowing(own, false), own, operand);
  }
}
