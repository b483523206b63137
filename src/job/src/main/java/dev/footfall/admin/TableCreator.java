package dev.footfall.admin;

import dev.footfall.FootfallException;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.Pause;
import dev.footfall.store.hbase.StoreSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.NamespaceExistException;
import org.apache.hadoop.hbase.NamespaceNotFoundException;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.client.AsyncAdmin;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.apache.hadoop.hbase.security.AccessDeniedException;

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
  private final TableCompression compression;

  TableCreator(Store store) {
    namespace = store.names().namespace();
    admin = store.connection().getAdmin();
    calls = store.calls();
    compression = new TableCompression(store);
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

  /** Creates the tables in parallel, and the namespace if it is missing. */
  void create(List<TableLayout> tables) {
    if (tables.isEmpty()) {
      return;
    }
    Algorithm codec = compression.choose();
    while (true) {
      try {
        createWithNamespace(tables, codec);
        return;
      } catch (FootfallException e) {
        if (!TableCompression.isRefusal(codec, e)) {
          throw e;
        }
        codec = compression.insteadOf(codec, e);
      }
    }
  }

  /**
   * Learns that the namespace is missing from the attempt to create the tables. Asking about a
   * namespace takes the permission to administer it, and HBase 2.2 cannot list namespaces' names.
   */
  private void createWithNamespace(List<TableLayout> tables, Algorithm codec) {
    if (createdInNamespace(tables, codec)) {
      return;
    }
    createNamespace();
    // While another process creates the namespace, it exists before it accepts tables.
    long deadline = System.nanoTime() + NAMESPACE_TIMEOUT.toNanos();
    while (!createdInNamespace(tables, codec)) {
      if (System.nanoTime() - deadline > 0) {
        throw new FootfallException(
            "HBase has not finished creating the namespace "
                + namespace
                + ". See its master's log.");
      }
      Pause.millis(POLL_MILLIS);
    }
  }

  /** Returns false if the namespace is missing. */
  private boolean createdInNamespace(List<TableLayout> tables, Algorithm codec) {
    try {
      createInParallel(tables, codec);
      return true;
    } catch (FootfallException e) {
      if (HBaseCalls.has(e, NamespaceNotFoundException.class)) {
        return false;
      }
      throw e;
    }
  }

  private void createNamespace() {
    try {
      awaitCreation(
          admin.createNamespace(NamespaceDescriptor.create(namespace).build()),
          "namespace " + namespace);
    } catch (FootfallException e) {
      if (!HBaseCalls.has(e, AccessDeniedException.class)) {
        throw e;
      }
      throw new FootfallException(
          ("The HBase namespace %1$s does not exist, and this user may not create it. Check %2$s, or have an"
                  + " administrator run this in the HBase shell: create_namespace '%1$s'; grant 'USER', 'RWC', '@%1$s'")
              .formatted(namespace, StoreSettings.NAMESPACE.key()),
          e);
    }
  }

  private void createInParallel(List<TableLayout> tables, Algorithm codec) {
    List<CompletableFuture<Void>> creations = new ArrayList<>();
    for (TableLayout table : tables) {
      byte[][] splits = table.splits();
      creations.add(
          splits.length == 0
              ? admin.createTable(table.descriptor(codec))
              : admin.createTable(table.descriptor(codec), splits));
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
