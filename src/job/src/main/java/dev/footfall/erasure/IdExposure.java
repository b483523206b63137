package dev.footfall.erasure;

import dev.footfall.admin.Remnant;
import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.event.EventRow;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.UserField;
import dev.footfall.schema.UserKeys;
import dev.footfall.value.ValueType;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where one view can hold a user's id, judged from its definition and from the user's events. */
final class IdExposure {
  /** These keep a count or a sketch, and none of their arguments. */
  private static final Set<AggregateFunction> COUNTING =
      EnumSet.of(
          AggregateFunction.COUNT,
          AggregateFunction.APPROX_COUNT_DISTINCT,
          AggregateFunction.SESSION_COUNT);

  /** An event, and the fields of it that name the user. */
  record Trace(EventRow row, Set<UserField> fields) {}

  private final String pipeline;
  private final View view;
  private final EventTable table;
  private final Evaluations evaluations;

  IdExposure(String pipeline, View view, EventTable table, Evaluations evaluations) {
    this.pipeline = pipeline;
    this.view = view;
    this.table = table;
    this.evaluations = evaluations;
  }

  /** The place of a key column whose values each belong to one user, or -1. */
  int ownerColumn() {
    int user = view.userColumn(table);
    return user >= 0
        ? user
        : IntStream.range(0, view.keys().size())
            .filter(i -> UserKeys.belongsToOneUser(view.keys().get(i).value(), table))
            .findFirst()
            .orElse(-1);
  }

  /** Whether the event counts in the view. */
  boolean counts(EventRow row) {
    return key(row).isPresent();
  }

  /**
   * What the view holds of the user once the user's own rows have gone.
   *
   * @param unseen the fields that may have named the user in events that are no longer stored
   * @param unseenUntil the latest time that such an event can have
   */
  Optional<Remnant> remnant(List<Trace> traces, Set<UserField> unseen, long unseenUntil) {
    Set<Measure> holding = new HashSet<>();
    Set<String> keys = new HashSet<>();
    boolean inKey = false;
    for (Trace trace : traces) {
      Optional<List<String>> key = key(trace.row());
      Set<UserField> fields = outsideOwnRows(trace.fields());
      List<Measure> fed = keeping(fields).filter(measure -> feeds(trace.row(), measure)).toList();
      if (key.isPresent() && (isInKey(fields) || !fed.isEmpty())) {
        holding.addAll(fed);
        keys.add(Remnant.hash(key.get()));
        inKey |= isInKey(fields);
      }
    }
    long now = System.currentTimeMillis();
    Set<UserField> fields = outsideOwnRows(unseen);
    List<Measure> unknown =
        (isInKey(fields) ? view.measures().stream() : keeping(fields))
            .filter(measure -> measure.window().start(now) <= unseenUntil)
            .toList();
    keeping(fields).filter(unknown::contains).forEach(holding::add);
    inKey |= isInKey(fields) && !unknown.isEmpty();
    Set<String> measures =
        (inKey ? view.measures() : holding)
            .stream().map(Measure::fingerprint).collect(Collectors.toSet());
    return measures.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Remnant(
                pipeline,
                view.name(),
                measures,
                showing(holding::contains),
                keys,
                !unknown.isEmpty(),
                inKey));
  }

  /** The features that can show a value of these fields. */
  Set<String> showing(Set<UserField> fields) {
    return showing(keeping(fields).collect(Collectors.toSet())::contains);
  }

  /**
   * Whether the feature is one aggregate of plain ids, so that an id can be found in its values.
   */
  boolean showsPlainIds(String qualifier) {
    return view.features().stream()
        .filter(
            feature ->
                feature.qualifier().equals(qualifier) && feature.value() instanceof ColumnReference)
        .flatMap(feature -> feature.measures().stream().map(view.measures()::get))
        .flatMap(measure -> measure.arguments().stream().limit(1))
        .anyMatch(argument -> UserKeys.isUser(argument, table));
  }

  /** A count of distinct ids has them in its state, and not in its value. */
  private Set<String> showing(Predicate<Measure> holding) {
    return view.features().stream()
        .filter(
            feature ->
                feature.measures().stream()
                    .map(view.measures()::get)
                    .filter(holding)
                    .anyMatch(
                        measure -> measure.call().function() != AggregateFunction.COUNT_DISTINCT))
        .map(Feature::qualifier)
        .collect(Collectors.toSet());
  }

  private Set<UserField> outsideOwnRows(Set<UserField> fields) {
    Set<UserField> rest = new HashSet<>(fields);
    if (ownerColumn() >= 0) {
      rest.removeAll(UserField.of(table));
    }
    return rest;
  }

  private boolean isInKey(Set<UserField> fields) {
    return view.keys().stream().anyMatch(key -> carries(key.value(), fields));
  }

  private Stream<Measure> keeping(Set<UserField> fields) {
    return view.measures().stream()
        .filter(measure -> !COUNTING.contains(measure.call().function()))
        .filter(
            measure ->
                measure.arguments().stream().anyMatch(argument -> carries(argument, fields)));
  }

  private static boolean carries(Expression expression, Set<UserField> fields) {
    return !expression.type().equals(ValueType.BOOLEAN)
        && fields.stream().anyMatch(field -> field.isReadBy(expression));
  }

  private boolean feeds(EventRow row, Measure measure) {
    return evaluations.holds(measure.filter(), row.cells())
        && measure.arguments().stream()
            .allMatch(argument -> evaluations.text(argument, row.cells()).isPresent());
  }

  private Optional<List<String>> key(EventRow row) {
    List<String> key =
        view.keys().stream()
            .flatMap(column -> evaluations.text(column.value(), row.cells()).stream())
            .toList();
    return key.size() == view.keys().size() && evaluations.holds(view.where(), row.cells())
        ? Optional.of(key)
        : Optional.empty();
  }
}
