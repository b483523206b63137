package dev.footfall.admin;

import dev.footfall.FootfallException;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.Pause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.NamespaceExistException;
import org.apache.hadoop.hbase.NamespaceNotFoundException;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.client.AsyncAdmin;

/**
 * Creates missing tables and their namespace, and checks existing tables against their layouts. If
 * another process creates the same table or namespace first, that counts as success.
 */
final class TableCreator {
  private static final Duration CREATION_TIMEOUT = Duration.ofMinutes(10);
  private static final Duration NAMESPACE_TIMEOUT = Duration.ofSeconds(30);
  private static final long POLL_MILLIS = 100;

  private final String namespace;
  private final AsyncAdmin admin;
  private final HBaseCalls calls;

  TableCreator(Store store) {
    namespace = store.names().namespace();
    admin = store.connection().getAdmin();
    calls = store.calls();
  }

  /** Creates the tables that are missing, and then checks all of them. */
  void ensure(List<TableLayout> tables) {
    create(missing(tables));
    tables.forEach(this::check);
  }

  List<TableLayout> missing(List<TableLayout> tables) {
    return tables.stream()
        .filter(table -> !calls.await(admin.tableExists(table.name()), "find " + table.name()))
        .toList();
  }

  /** Creates the tables in parallel, and the namespace first if it is missing. */
  void create(List<TableLayout> tables) {
    if (tables.isEmpty()) {
      return;
    }
    if (!calls.await(admin.listNamespaces(), "list namespaces").contains(namespace)) {
      NamespaceDescriptor descriptor = NamespaceDescriptor.create(namespace).build();
      awaitCreation(admin.createNamespace(descriptor), "namespace " + namespace);
    }
    // While another process creates the namespace, HBase lists it before it accepts tables in it.
    long deadline = System.nanoTime() + NAMESPACE_TIMEOUT.toNanos();
    while (true) {
      try {
        createInParallel(tables);
        return;
      } catch (FootfallException e) {
        if (!HBaseCalls.has(e, NamespaceNotFoundException.class)
            || System.nanoTime() - deadline > 0) {
          throw e;
        }
        Pause.millis(POLL_MILLIS);
      }
    }
  }

  private void createInParallel(List<TableLayout> tables) {
    List<CompletableFuture<Void>> creations = new ArrayList<>();
    for (TableLayout table : tables) {
      byte[][] splits = table.splits();
      creations.add(
          splits.length == 0
              ? admin.createTable(table.descriptor())
              : admin.createTable(table.descriptor(), splits));
    }
    for (int i = 0; i < tables.size(); i++) {
      awaitCreation(creations.get(i), "table " + tables.get(i).name());
    }
  }

  /**
   * Waits until the table is enabled, since another process may still be creating it, and then
   * checks it against its layout.
   */
  void check(TableLayout table) {
    String task = "check table " + table.name();
    long deadline = System.nanoTime() + CREATION_TIMEOUT.toNanos();
    while (!calls.await(admin.isTableEnabled(table.name()), task)) {
      if (calls.await(admin.isTableDisabled(table.name()), task)
          || System.nanoTime() - deadline > 0) {
        throw new FootfallException(
            "HBase table " + table.name() + " is not enabled. Enable it in the HBase shell.");
      }
      Pause.millis(POLL_MILLIS);
    }
    table.check(calls.await(admin.getDescriptor(table.name()), task));
  }

  private void awaitCreation(CompletableFuture<Void> creation, String what) {
    try {
      calls.await(creation, "create " + what, CREATION_TIMEOUT);
    } catch (FootfallException e) {
      if (!HBaseCalls.has(e, TableExistsException.class)
          && !HBaseCalls.has(e, NamespaceExistException.class)) {
        throw e;
      }
    }
  }
}
