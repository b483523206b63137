package dev.footfall.catalog;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.lifecycle.Publications;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.AdHocDefinitions;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.sql.ModelSource;
import dev.footfall.store.Store;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.meta.StoredPipeline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * Gives a catalog access to its HBase namespace and to its host pipeline, and compiles the
 * catalog's views. The host pipeline is the one whose events those views read.
 */
final class Host implements AutoCloseable {
  private final Settings settings;
  private final @Nullable String chosen;
  private final ClassLoader userCode;

  // These caches are keyed by the compiled text. They exist because Flink asks for the same table
  // many times while it plans one statement.
  private final Map<String, List<String>> eventTableNames = new ConcurrentHashMap<>();
  private final Map<String, List<EventTable>> eventTables = new ConcurrentHashMap<>();
  private final Map<String, Definitions> views = new ConcurrentHashMap<>();
  private @Nullable Store store;

  Host(Settings settings, @Nullable String chosen, ClassLoader userCode) {
    this.settings = settings;
    this.chosen = chosen;
    this.userCode = userCode;
  }

  Settings settings() {
    return settings;
  }

  ClassLoader userCode() {
    return userCode;
  }

  synchronized Store store() {
    if (store == null) {
      store = withPlainErrors(() -> Store.open(settings));
    }
    return store;
  }

  StoredCatalog catalog() {
    return store().catalog();
  }

  boolean isInstalled() {
    return withPlainErrors(() -> catalog().installed());
  }

  /**
   * Returns the host pipeline: the one that the user chose, or else the namespace's default
   * pipeline. Returns empty if there is no such pipeline.
   */
  Optional<StoredPipeline> find() {
    return withPlainErrors(
        () -> chosen == null ? catalog().defaultPipeline() : catalog().pipeline(chosen));
  }

  StoredPipeline pipeline() {
    return find()
        .orElseThrow(
            () ->
                new ValidationException(
                    "There is no pipeline %sto read events from. Start one with `footfall run`; if there are several, name one with `footfall sql --pipeline` or the catalog's option 'pipeline'."
                        .formatted(chosen == null ? "" : "'" + chosen + "' ")));
  }

  List<String> eventTableNames() {
    return eventTableNames.computeIfAbsent(
        pipeline().definitions(), source -> new AdHocDefinitions(source).tableNames());
  }

  /** Whether the pipeline has a table that is not keyed. */
  boolean hasEvents() {
    return new AdHocDefinitions(pipeline().definitions()).hasEvents();
  }

  EventTable events(String name) {
    return eventTables().stream()
        .filter(table -> table.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  List<EventTable> eventTables() {
    return eventTables.computeIfAbsent(
        pipeline().definitions(),
        source -> withPlainErrors(() -> new AdHocDefinitions(source).tables(userCode)));
  }

  /** Compiles a view as the only view of a pipeline, naming it after the given table. */
  Definitions compile(AdHocView view, String table) {
    String text = text(view, table);
    return views.computeIfAbsent(
        text + view.models(),
        unused ->
            withPlainErrors(
                () ->
                    DefinitionCompiler.compileAdHoc(
                        text,
                        userCode,
                        ModelSource.stored(view.models(), catalog().models()::read))));
  }

  /**
   * Compiles a new view, and stores its models in HBase. A model is read from the working directory
   * if the file exists there, and is otherwise taken from the host pipeline's models.
   */
  Definitions compileNew(AdHocView view) {
    Map<String, String> ofPipeline = pipeline().manifest().models();
    ModelSource models =
        path ->
            ofPipeline.containsKey(path) && !Files.exists(Path.of(path))
                ? ModelSource.stored(ofPipeline, catalog().models()::read).read(path)
                : ModelSource.inFolder(Path.of("")).read(path);
    Definitions definitions =
        withPlainErrors(
            () -> DefinitionCompiler.compileAdHoc(text(view, view.name()), userCode, models));
    definitions.models().values().forEach(catalog().models()::write);
    return definitions;
  }

  private String text(AdHocView view, String table) {
    Map<String, String> functions = new TreeMap<>();
    new StoredFunctions(this)
        .all()
        .forEach((name, function) -> functions.put(name, function.getClassName()));
    return new AdHocDefinitions(pipeline().definitions())
        .withView(
            Publications.pipelineOf(view.name()), table, view.aliases(), view.query(), functions);
  }

  /**
   * Runs a step, and rethrows a Footfall error as an exception that has no cause. The SQL client
   * shows only the innermost cause of a failure, which would otherwise hide Footfall's message.
   */
  static <T> T withPlainErrors(Callable<T> step) {
    try {
      return step.call();
    } catch (Exception failure) {
      FootfallException ours = ExceptionUtils.throwableOfType(failure, FootfallException.class);
      if (ours != null) {
        throw new ValidationException(ours.getMessage());
      }
      throw ExceptionUtils.asRuntimeException(failure);
    }
  }

  @Override
  public synchronized void close() {
    if (store != null) {
      store.close();
      store = null;
    }
  }
}
