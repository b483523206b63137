package dev.footfall.admin;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.TableNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncAdmin;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Asks HBase for the state of the cluster and of the namespace's tables, mainly for {@code footfall
 * doctor}.
 */
public final class TableHealth {
  /**
   * The cluster's live and dead region servers, and the number of regions that no server is serving
   * at the moment.
   */
  public record Cluster(String version, int servers, List<String> dead, int regionsInTransition) {}

  /**
   * The load and size of one region.
   *
   * @param requests the number of row reads and writes since the region was opened
   * @param files the average number of store files per column family
   */
  public record Region(String start, String server, long requests, long megabytes, int files) {}

  /**
   * The state of one table. Each message says what to do.
   *
   * @param faults the problems that make the table unusable
   * @param deviations the settings that differ from the expected ones
   * @param advice the changes that would only make the table faster
   * @param regions in key order
   */
  public record Table(
      String name,
      List<String> faults,
      List<String> deviations,
      List<String> advice,
      List<Region> regions) {
    private static Table unusable(String name, String fault) {
      return new Table(name, List.of(fault), List.of(), List.of(), List.of());
    }
  }

  private final Store store;
  private final AsyncAdmin admin;

  public TableHealth(Store store) {
    this.store = store;
    admin = store.connection().getAdmin();
  }

  public Cluster cluster() {
    ClusterMetrics metrics = await(admin.getClusterMetrics());
    return new Cluster(
        String.valueOf(metrics.getHBaseVersion()),
        metrics.getLiveServerMetrics().size(),
        metrics.getDeadServerNames().stream().map(ServerName::getHostname).distinct().toList(),
        metrics.getRegionStatesInTransition().size());
  }

  /** Whether new tables get GZ only because the region servers are not known to have SNAPPY. */
  public boolean avoidsSnappy() {
    TableCompression compression = new TableCompression(store);
    return compression.isAutomatic() && compression.choose() != Algorithm.SNAPPY;
  }

  public List<Table> tables() {
    Algorithm codec = new TableCompression(store).choose();
    TableNames names = store.names();
    Settings settings = store.settings();
    List<TableLayout> layouts = new ArrayList<>(TableLayout.shared(names, settings));
    if (store.catalog().histories().streams().stream().anyMatch(stream -> stream.keyed() != null)) {
      layouts.add(TableLayout.versions(names.versions(), settings));
    }
    List<TableLayout> archives =
        new ArrayList<>(List.of(TableLayout.eventArchive(names.eventArchive(), settings)));
    for (ViewSchema view : store.catalog().views()) {
      layouts.add(TableLayout.view(names.view(view.name()), settings));
      archives.add(TableLayout.profileArchive(names.archive(view.name()), settings));
    }
    return Stream.concat(
            layouts.stream(), archives.stream().filter(archive -> store.exists(archive.name())))
        .map(layout -> inspect(layout, codec))
        .toList();
  }

  private Table inspect(TableLayout layout, Algorithm codec) {
    String name = layout.name().getNameAsString();
    if (!store.exists(layout.name())) {
      return Table.unusable(name, "It does not exist. `footfall run` creates it.");
    } else if (!await(admin.isTableEnabled(layout.name()))) {
      return Table.unusable(name, "It is not enabled. In the HBase shell: enable '" + name + "'");
    }
    TableDescriptor existing = await(admin.getDescriptor(layout.name()));
    List<String> faults = new ArrayList<>();
    try {
      layout.check(existing);
    } catch (FootfallException fault) {
      faults.add(String.valueOf(fault.getMessage()));
    }
    return new Table(
        name,
        faults,
        layout.deviations(existing, codec),
        layout.advice(existing),
        regions(layout.name()));
  }

  private List<Region> regions(TableName table) {
    Map<byte[], Region> regions = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    Map<byte[], byte[]> starts = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    await(admin.getRegions(table))
        .forEach(region -> starts.put(region.getRegionName(), region.getStartKey()));
    for (ServerName server : await(admin.getRegionServers())) {
      for (RegionMetrics region : await(admin.getRegionMetrics(server, table))) {
        byte[] start = starts.getOrDefault(region.getRegionName(), region.getRegionName());
        regions.put(
            start,
            new Region(
                Bytes.toStringBinary(start),
                server.getHostname(),
                region.getRequestCount(),
                Math.round(
                    region.getStoreFileSize().get(Size.Unit.MEGABYTE)
                        + region.getMemStoreSize().get(Size.Unit.MEGABYTE)),
                region.getStoreFileCount() / Math.max(1, region.getStoreCount())));
      }
    }
    return List.copyOf(regions.values());
  }

  private <T> T await(CompletableFuture<T> call) {
    return store.calls().await(call, "ask HBase of its state");
  }
}
