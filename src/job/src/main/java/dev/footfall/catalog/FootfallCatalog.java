package dev.footfall.catalog;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogPropertiesUtil;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.FunctionAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.procedures.Procedure;

/**
 * Presents one HBase namespace as a Flink catalog. It extends Flink's in-memory catalog only to
 * inherit the methods for databases, partitions and statistics. Footfall's tables have no
 * partitions or statistics.
 */
final class FootfallCatalog extends GenericInMemoryCatalog {
  static final String DATABASE = "default";

  private static final String SYSTEM = "sys";

  private final Host host;
  private final CatalogTables tables;
  private final CreatedTables created;
  private final StoredFunctions functions;
  private final Map<String, Procedure> procedures;

  FootfallCatalog(String name, Host host) {
    super(name, DATABASE);
    this.host = host;
    tables = new CatalogTables(host);
    created = new CreatedTables(host, tables);
    functions = new StoredFunctions(host);
    procedures =
        new TreeMap<>(
            Map.of(
                "publish",
                new PublishProcedure(host),
                "published",
                new PublishedProcedure(host),
                "unpublish",
                new UnpublishProcedure(host)));
    try {
      super.createDatabase(SYSTEM, new CatalogDatabaseImpl(Map.of(), "Procedures"), true);
    } catch (DatabaseAlreadyExistException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new TableFactory(tables));
  }

  @Override
  public void close() {
    host.close();
  }

  @Override
  public void createDatabase(String name, CatalogDatabase database, boolean ignoreIfExists) {
    throw oneDatabase();
  }

  @Override
  public void dropDatabase(String name, boolean ignoreIfNotExists, boolean cascade) {
    throw oneDatabase();
  }

  @Override
  public void alterDatabase(String name, CatalogDatabase database, boolean ignoreIfNotExists) {
    throw oneDatabase();
  }

  @Override
  public List<String> listTables(String database) {
    return database.equals(DATABASE)
        ? Stream.concat(tables.builtInNames().stream(), tables.created().keySet().stream())
            .distinct()
            .sorted()
            .toList()
        : List.of();
  }

  @Override
  public List<String> listViews(String database) {
    return database.equals(DATABASE)
        ? tables.created().keySet().stream().filter(name -> tables.adHoc(name).isPresent()).toList()
        : List.of();
  }

  @Override
  public boolean tableExists(ObjectPath path) {
    return find(path).isPresent();
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    return find(path).orElseThrow(() -> new TableNotExistException(getName(), path));
  }

  @Override
  public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists)
      throws TableAlreadyExistException {
    if (!created.create(nameOf(path), table) && !ignoreIfExists) {
      throw new TableAlreadyExistException(getName(), path);
    }
  }

  @Override
  public void alterTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfNotExists)
      throws TableNotExistException {
    if (has(path, ignoreIfNotExists)) {
      created.alter(nameOf(path), table);
    }
  }

  @Override
  public void renameTable(ObjectPath path, String newName, boolean ignoreIfNotExists)
      throws TableNotExistException, TableAlreadyExistException {
    if (has(path, ignoreIfNotExists) && !created.rename(nameOf(path), newName)) {
      throw new TableAlreadyExistException(getName(), new ObjectPath(DATABASE, newName));
    }
  }

  @Override
  public void dropTable(ObjectPath path, boolean ignoreIfNotExists) throws TableNotExistException {
    if (has(path, ignoreIfNotExists)) {
      created.drop(nameOf(path));
    }
  }

  @Override
  public List<String> listFunctions(String database) {
    return database.equals(DATABASE) ? List.copyOf(functions.all().keySet()) : List.of();
  }

  @Override
  public boolean functionExists(ObjectPath path) {
    return listFunctions(path.getDatabaseName()).contains(functionName(path));
  }

  @Override
  public CatalogFunction getFunction(ObjectPath path) throws FunctionNotExistException {
    return Optional.ofNullable(functions.all().get(functionName(path)))
        .filter(function -> path.getDatabaseName().equals(DATABASE))
        .orElseThrow(() -> new FunctionNotExistException(getName(), path));
  }

  @Override
  public void createFunction(ObjectPath path, CatalogFunction function, boolean ignoreIfExists)
      throws FunctionAlreadyExistException {
    if (!functionExists(path)) {
      host.pipeline();
      functions.put(nameOf(path).toLowerCase(Locale.ROOT), function);
    } else if (!ignoreIfExists) {
      throw new FunctionAlreadyExistException(getName(), path);
    }
  }

  @Override
  public void alterFunction(ObjectPath path, CatalogFunction function, boolean ignoreIfNotExists)
      throws FunctionNotExistException {
    if (functionExists(path)) {
      functions.put(functionName(path), function);
    } else if (!ignoreIfNotExists) {
      throw new FunctionNotExistException(getName(), path);
    }
  }

  @Override
  public void dropFunction(ObjectPath path, boolean ignoreIfNotExists)
      throws FunctionNotExistException {
    if (functionExists(path)) {
      functions.remove(functionName(path));
    } else if (!ignoreIfNotExists) {
      throw new FunctionNotExistException(getName(), path);
    }
  }

  @Override
  public List<String> listProcedures(String database) {
    return database.equals(SYSTEM) ? List.copyOf(procedures.keySet()) : List.of();
  }

  @Override
  public Procedure getProcedure(ObjectPath path) throws ProcedureNotExistException {
    return Optional.ofNullable(procedures.get(functionName(path)))
        .filter(procedure -> path.getDatabaseName().equals(SYSTEM))
        .orElseThrow(() -> new ProcedureNotExistException(getName(), path));
  }

  private Optional<CatalogBaseTable> find(ObjectPath path) {
    if (!path.getDatabaseName().equals(DATABASE)) {
      return Optional.empty();
    }
    String name = path.getObjectName();
    return Optional.ofNullable(tables.created().get(name))
        .map(
            properties ->
                AdHocView.read(name, properties)
                    .<CatalogBaseTable>map(view -> view.forFlink(getName()))
                    .orElseGet(
                        () ->
                            ConnectorTables.withoutSecrets(
                                CatalogPropertiesUtil.deserializeCatalogTable(properties),
                                host.settings())))
        .or(() -> tables.describe(name));
  }

  private boolean has(ObjectPath path, boolean ignoreIfNotExists) throws TableNotExistException {
    boolean exists = listTables(path.getDatabaseName()).contains(path.getObjectName());
    if (!exists && !ignoreIfNotExists) {
      throw new TableNotExistException(getName(), path);
    }
    return exists;
  }

  private static String nameOf(ObjectPath path) {
    if (!path.getDatabaseName().equals(DATABASE)) {
      throw oneDatabase();
    }
    return path.getObjectName();
  }

  private static String functionName(ObjectPath path) {
    return path.getObjectName().toLowerCase(Locale.ROOT);
  }

  private static ValidationException oneDatabase() {
    return new ValidationException(
        "This catalog keeps everything in the database `default`. For another HBase namespace, create another catalog.");
  }
}
