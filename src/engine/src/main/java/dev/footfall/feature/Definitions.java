package dev.footfall.feature;

import dev.footfall.FootfallException;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.ModelFile;
import dev.footfall.schema.StateNames;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A compiled definitions file: event tables and the views over them.
 *
 * @param source the file's text
 * @param tables in the file's order. They have different names and topics, and one time zone.
 * @param tableIds the id of each of those tables in its pipeline, as {@link Manifest.Table}
 *     explains
 * @param views the stored views
 * @param models the model files, by the paths that the definitions file gives
 * @param warnings descriptions of what is allowed but probably unintended, each with its line
 * @param functions a hash of the code of each declared function, by class name
 */
public record Definitions(
    String source,
    String pipeline,
    List<EventTable> tables,
    List<Integer> tableIds,
    List<View> views,
    List<RequestView> requestViews,
    Map<String, ModelFile> models,
    List<String> warnings,
    Map<String, String> functions,
    StateNames names)
    implements Serializable {
  public Definitions {
    tables = List.copyOf(tables);
    tableIds = List.copyOf(tableIds);
    views = List.copyOf(views);
    requestViews = List.copyOf(requestViews);
    models = Map.copyOf(models);
    warnings = List.copyOf(warnings);
    functions = Map.copyOf(functions);
  }

  /** Returns the definitions of a new pipeline. */
  public static Definitions of(
      String source,
      String pipeline,
      List<EventTable> tables,
      List<View> views,
      Map<String, ModelFile> models,
      List<String> warnings,
      Map<String, String> functions) {
    List<Integer> ids = IntStream.range(0, tables.size()).boxed().toList();
    return new Definitions(
            source,
            pipeline,
            tables,
            ids,
            views,
            List.of(),
            models,
            warnings,
            functions,
            StateNames.NONE)
        .continuing(
            new Manifest(pipeline, List.of(), "", List.of(), "", Map.of(), StateNames.NONE));
  }

  /** Returns definitions of one table that have no text, model or function. */
  public static Definitions of(String pipeline, EventTable table, List<View> views) {
    return of("", pipeline, List.of(table), views, Map.of(), List.of(), Map.of());
  }

  /**
   * Returns these definitions as an upgrade of a pipeline: its tables keep their ids, and the
   * measures that can keep their state keep its name.
   */
  public Definitions continuing(Manifest earlier) {
    return new StateRenamer(this, earlier).apply();
  }

  public Definitions withRequestViews(List<RequestView> all) {
    return new Definitions(
        source, pipeline, tables, tableIds, views, all, models, warnings, functions, names);
  }

  public Optional<RequestView> requestView(String name) {
    return requestViews.stream().filter(view -> view.name().equals(name)).findFirst();
  }

  /** Returns a request view that the user has named, and throws if there is none of that name. */
  public RequestView requireRequestView(String name) {
    List<String> known = requestViews.stream().map(RequestView::name).toList();
    return requestView(name)
        .orElseThrow(
            () ->
                new FootfallException(
                    "There is no request view '%s'. The file has%s"
                        .formatted(
                            name, known.isEmpty() ? " none." : ": " + String.join(", ", known))));
  }

  /**
   * Returns what a job's tasks need, since each operator is sent a copy. The request views and the
   * models keep only what the {@link #manifest} says of them: no task computes a request view, and
   * a feature's code has its own model.
   */
  public Definitions forTasks() {
    return new Definitions(
        source,
        pipeline,
        tables,
        tableIds,
        views,
        requestViews.stream()
            .map(
                view ->
                    new RequestView(
                        view.name(),
                        view.table(),
                        List.of(),
                        Set.of(),
                        List.of(),
                        List.of(),
                        List.of(),
                        Map.of(),
                        view.fingerprint()))
            .toList(),
        models.entrySet().stream()
            .collect(
                Collectors.toMap(
                    Map.Entry::getKey,
                    model -> new ModelFile(model.getValue().hash(), new byte[0]))),
        warnings,
        functions,
        names);
  }

  public ZoneId zone() {
    return tables.get(0).zone();
  }

  public EventTable table(String name) {
    return tables.get(indexOf(name));
  }

  /** Returns a table's place in {@link #tables}. */
  public int indexOf(String table) {
    int index = tableNames().indexOf(table);
    if (index < 0) {
      throw new FootfallException(
          "There is no event table '"
              + table
              + "'. The file has: "
              + String.join(", ", tableNames()));
    }
    return index;
  }

  public int idOf(EventTable table) {
    return tableIds.get(indexOf(table.name()));
  }

  public List<String> tableNames() {
    return tables.stream().map(EventTable::name).toList();
  }

  /** Returns the event table, for a caller that cannot work with several. */
  public EventTable onlyTable() {
    if (tables.size() > 1) {
      throw new FootfallException(
          "This needs a file with one event table, but it has "
              + String.join(", ", tableNames())
              + ".");
    }
    return tables.get(0);
  }

  /** Returns the tables of the view's branches, in the file's order. */
  public List<EventTable> tablesOf(View view) {
    return tables.stream().filter(table -> view.tables().contains(table.name())).toList();
  }

  /** Returns the joins that the branch needs, with only the columns that it reads. */
  public List<Join> joinsOf(Branch branch) {
    return Join.readBy(branch.expressions(), table(branch.table()).joins());
  }

  /** Returns the keyed tables that the view joins to its events, in the file's order. */
  public List<EventTable> joinedTablesOf(View view) {
    Set<String> joined =
        view.branches().stream()
            .flatMap(branch -> joinsOf(branch).stream())
            .map(join -> join.table().name())
            .collect(Collectors.toSet());
    return tables.stream().filter(table -> joined.contains(table.name())).toList();
  }

  /** Returns the tables that the view reads as a branch or through a join, in the file's order. */
  public List<EventTable> allTablesOf(View view) {
    List<EventTable> joined = joinedTablesOf(view);
    return tables.stream()
        .filter(table -> view.tables().contains(table.name()) || joined.contains(table))
        .toList();
  }

  /** Whether the view's key is the user, so that its events need no shuffle of their own. */
  public boolean isKeyedByUser(View view) {
    return view.branches().stream().allMatch(branch -> branch.isKeyedByUser(table(branch.table())));
  }

  /** Returns the index of the key column that holds the user's id in every branch, or -1. */
  public int userColumn(View view) {
    List<List<Integer>> byBranch =
        view.branches().stream().map(branch -> branch.userColumns(table(branch.table()))).toList();
    return byBranch.get(0).stream()
        .filter(column -> byBranch.stream().allMatch(its -> its.contains(column)))
        .findFirst()
        .orElse(-1);
  }

  public View view(String name) {
    List<String> names = views.stream().map(View::name).toList();
    if (requestView(name).isPresent()) {
      throw new FootfallException(Manifest.RequestViewManifest.notStored(name));
    } else if (!names.contains(name)) {
      throw new FootfallException(
          "There is no view '" + name + "'. The file has: " + String.join(", ", names));
    }
    return views.get(names.indexOf(name));
  }

  /**
   * Returns the measures of a stored manifest of these definitions, by their stored fingerprints.
   * Measures are matched by their place, because a release that corrects a function gives the same
   * text another fingerprint.
   */
  public Map<String, Measure> measuresOf(Manifest stored) {
    Map<String, Measure> measures = new HashMap<>();
    for (Manifest.ViewManifest storedView : stored.views()) {
      View view = view(storedView.name());
      Map<String, List<Integer>> places =
          view.features().stream().collect(Collectors.toMap(Feature::qualifier, Feature::measures));
      for (Manifest.FeatureManifest feature : storedView.features()) {
        List<Integer> indexes = places.getOrDefault(feature.qualifier(), List.of());
        for (int i = 0; i < Math.min(indexes.size(), feature.measures().size()); i++) {
          measures.put(feature.measures().get(i), view.measures().get(indexes.get(i)));
        }
      }
    }
    return measures;
  }

  /** Describes the state of these definitions, in the form that is stored with that state. */
  public Manifest manifest() {
    return new Manifest(
        pipeline,
        tables.stream()
            .map(
                table ->
                    new Manifest.Table(
                        idOf(table), table.name(), table.topic(), table.keyIdentifier()))
            .toList(),
        zone().getId(),
        views.stream().map(View::manifest).toList(),
        source,
        models.entrySet().stream()
            .collect(Collectors.toMap(Map.Entry::getKey, model -> model.getValue().hash())),
        names,
        requestViews.stream()
            .map(view -> new Manifest.RequestViewManifest(view.name(), view.fingerprint()))
            .toList());
  }
}
