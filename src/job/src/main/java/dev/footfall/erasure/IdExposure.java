package dev.footfall.erasure;

import dev.footfall.admin.Remnant;
import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.event.EventRow;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.UserField;
import dev.footfall.schema.UserKeys;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out whether one view can contain a user's id, from one table's events, in its keys, its
 * state or its feature values. It uses the view's definition and the user's stored events, and does
 * not read the view's rows.
 */
record IdExposure(Definitions definitions, View view, EventTable table, Evaluations evaluations) {
  /**
   * The aggregates whose state is only a count or a sketch, and so never contains an argument's
   * value.
   */
  private static final Set<AggregateFunction> COUNTING =
      EnumSet.of(
          AggregateFunction.COUNT,
          AggregateFunction.APPROX_COUNT_DISTINCT,
          AggregateFunction.SESSION_COUNT);

  /** One of an event's rows in a branch. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Row(Branch branch, @Nullable Object[] cells) {}

  /**
   * An event, and those of its fields that contain the user's id. It is {@code own} unless it is
   * another user's.
   */
  record UserEvent(EventRow row, Set<UserField> fields, boolean own) {}

  /**
   * Returns the index of a key column in which each value belongs to a single user, or -1 if there
   * is none.
   */
  int ownerColumn() {
    int user = definitions.userColumn(view);
    return user >= 0
        ? user
        : IntStream.range(0, view.keys().size())
            .filter(
                i ->
                    view.branches().stream()
                        .allMatch(
                            branch ->
                                UserKeys.belongsToOneUser(
                                    branch.keys().get(i), definitions.table(branch.table()))))
            .findFirst()
            .orElse(-1);
  }

  /** Whether the event passes the view's filter and has a key. */
  boolean counts(EventRow row) {
    return rows(row).anyMatch(each -> key(each).isPresent());
  }

  /** Whether the view has read an erased user's row through another user's event. */
  boolean showsJoined(UserEvent event) {
    return !event.own()
        && branches()
            .flatMap(branch -> definitions.joinsOf(branch).stream())
            .anyMatch(join -> !Collections.disjoint(UserField.of(join.table()), event.fields()));
  }

  /**
   * Returns what the view still contains of the user after the user's own rows are deleted, if
   * anything.
   *
   * @param retracted the fingerprints of the measures from which the user's own events have been
   *     taken out. The archive may still have their values.
   * @param unseen the fields that may have contained the id in events that are no longer stored
   * @param unseenUntil the latest event time that those events can have
   */
  Optional<Remnant> remnant(
      List<UserEvent> events, Set<String> retracted, Set<UserField> unseen, long unseenUntil) {
    Set<Measure> holding = new HashSet<>();
    Set<String> measures = new HashSet<>();
    Set<String> keys = new HashSet<>();
    Set<UserField> named = outsideOwnRows(unseen);
    boolean inKey = false;
    for (UserEvent event : events) {
      Set<UserField> fields = outsideOwnRows(event.fields());
      if (event.own() && ownerColumn() >= 0) {
        fields.removeAll(FieldReach.joinedBy(table));
      }
      named.addAll(fields);
      for (Row row : rows(event.row()).toList()) {
        Optional<List<String>> key = key(row);
        List<Measure> affected =
            measuresStoring(fields).filter(measure -> contributesTo(row, measure)).toList();
        if (key.isPresent() && (isInKey(fields) || !affected.isEmpty())) {
          holding.addAll(affected);
          affected.stream()
              .map(Measure::fingerprint)
              .filter(measure -> !event.own() || !retracted.contains(measure))
              .forEach(measures::add);
          keys.add(Remnant.hash(key.get()));
          inKey |= isInKey(fields);
        }
      }
    }
    long now = System.currentTimeMillis();
    Set<UserField> fields = outsideOwnRows(unseen);
    List<Measure> unknown =
        (isInKey(fields) ? view.measures().stream() : measuresStoring(fields))
            .filter(measure -> measure.window().start(now) <= unseenUntil)
            .toList();
    for (Measure measure : measuresStoring(fields).filter(unknown::contains).toList()) {
      holding.add(measure);
      measures.add(measure.fingerprint());
    }
    inKey |= isInKey(fields) && !unknown.isEmpty();
    return holding.isEmpty() && !inKey
        ? Optional.empty()
        : Optional.of(
            new Remnant(
                definitions.pipeline(),
                view.name(),
                inKey ? Set.copyOf(view.fingerprints()) : measures,
                featuresShowing(named, holding::contains),
                keys,
                !unknown.isEmpty(),
                inKey));
  }

  /** Returns the qualifiers of the features that can show a value of these fields. */
  Set<String> featuresShowing(Set<UserField> fields) {
    return featuresShowing(fields, measure -> true);
  }

  /**
   * Whether the feature is a single aggregate over unmodified ids, so that its values can be
   * searched for an id.
   */
  boolean showsPlainIds(String qualifier) {
    List<Measure> measures =
        view.features().stream()
            .filter(
                feature ->
                    feature.qualifier().equals(qualifier) && view.nesting().levels().isEmpty())
            .flatMap(
                feature ->
                    feature.value() instanceof ColumnReference cell
                            && cell.index() >= view.keys().size()
                        ? Stream.of(view.measures().get(cell.index() - view.keys().size()))
                        : Stream.empty())
            .toList();
    return measures.stream()
        .anyMatch(
            measure ->
                view.branches().stream()
                    .allMatch(
                        branch ->
                            term(branch, measure).stream()
                                .allMatch(
                                    term ->
                                        !term.arguments().isEmpty()
                                            && UserKeys.isUser(
                                                term.arguments().get(0),
                                                definitions.table(branch.table())))));
  }

  /** Returns the features that can show a value of the fields from these measures. */
  private Set<String> featuresShowing(Set<UserField> fields, Predicate<Measure> holding) {
    Set<Integer> shown =
        new ShownFields(view, branches().toList(), expression -> canContain(expression, fields))
            .aggregates();
    return view.features().stream()
        .filter(feature -> feature.aggregates().stream().anyMatch(shown::contains))
        .filter(feature -> feature.measures().stream().map(view.measures()::get).anyMatch(holding))
        .map(Feature::qualifier)
        .collect(Collectors.toSet());
  }

  /**
   * Returns the fields that can put the id into rows that are not the user's own. If the view is
   * keyed by user, the table's own user fields cannot, nor those of a row that is joined by the
   * user.
   */
  private Set<UserField> outsideOwnRows(Set<UserField> fields) {
    Set<UserField> rest = new HashSet<>(fields);
    if (ownerColumn() >= 0) {
      rest.removeAll(UserField.of(table));
      rest.removeIf(
          field ->
              FieldReach.joinedBy(table).contains(field)
                  && table.joins().stream()
                      .filter(join -> UserField.of(join.table()).contains(field))
                      .noneMatch(join -> UserKeys.reachesOtherUsers(join, table)));
    }
    return rest;
  }

  private boolean isInKey(Set<UserField> fields) {
    return branches()
        .flatMap(branch -> branch.keys().stream())
        .anyMatch(key -> canContain(key, fields));
  }

  private boolean isInGroupKey(Set<UserField> fields) {
    return branches()
        .flatMap(branch -> branch.groupKeys().stream())
        .flatMap(List::stream)
        .anyMatch(key -> canContain(key, fields));
  }

  /** Returns the measures whose state can contain a value of these fields. */
  private Stream<Measure> measuresStoring(Set<UserField> fields) {
    if (isInGroupKey(fields)) {
      return view.measures().stream();
    }
    return view.measures().stream()
        .filter(measure -> !COUNTING.contains(measure.call().function()))
        .filter(
            measure ->
                branches()
                    .flatMap(branch -> term(branch, measure).stream())
                    .flatMap(term -> term.arguments().stream())
                    .anyMatch(argument -> canContain(argument, fields)));
  }

  private boolean canContain(Expression expression, Set<UserField> fields) {
    return new FieldReach(table, fields).includes(expression);
  }

  private Stream<Branch> branches() {
    return view.branchesOf(table.name()).stream();
  }

  private Optional<Branch.Term> term(Branch branch, Measure measure) {
    return Optional.ofNullable(branch.terms().get(view.measures().indexOf(measure)));
  }

  private Stream<Row> rows(EventRow event) {
    return branches()
        .flatMap(
            branch ->
                evaluations.rows(branch, event.cells()).stream()
                    .map(cells -> new Row(branch, cells)));
  }

  private boolean contributesTo(Row row, Measure measure) {
    return term(row.branch(), measure)
        .filter(
            term ->
                evaluations.holds(term.filter(), row.cells())
                    && (view.nesting().ranked() != null
                        || term.arguments().stream()
                            .allMatch(
                                argument -> evaluations.text(argument, row.cells()).isPresent())))
        .isPresent();
  }

  private Optional<List<String>> key(Row row) {
    List<String> key =
        row.branch().keys().stream()
            .flatMap(column -> evaluations.text(column, row.cells()).stream())
            .toList();
    return key.size() == view.keys().size() && evaluations.holds(row.branch().where(), row.cells())
        ? Optional.of(key)
        : Optional.empty();
  }
}
