package dev.footfall.batch.load;

import dev.footfall.store.Store;
import dev.footfall.store.hbase.CellName;
import dev.footfall.store.hbase.Login;
import dev.footfall.store.hbase.RowWrite;
import dev.footfall.store.hbase.StoreSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionReplicaUtil;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.apache.hadoop.hbase.util.BloomFilterFactory;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows of one HBase table as HFiles in a staging folder, and bulk loads the files into the
 * table. Not thread-safe.
 */
public final class BulkTable implements AutoCloseable {
  private final Store store;
  private final TableName name;
  private final Staging staging;
  private final Path folder;
  private final Configuration configuration;
  private final TableDescriptor descriptor;
  private final List<byte[]> regionStarts;
  private final Map<byte[], StoreFileWriter> writers = new TreeMap<>(Bytes.BYTES_COMPARATOR);
  private final List<String> written = new ArrayList<>();
  private @Nullable FileSystem files;
  private byte @Nullable [] lastRow;
  private int lastRegion;

  // The cell names of the rows being written, their indexes in HBase's sort order, and the writer
  // of each one's column family.
  private List<CellName> names = List.of();
  private int[] order = {};
  private @Nullable StoreFileWriter[] writerOf = {};

  public BulkTable(Store store, TableName name, Staging staging) {
    this.store = store;
    this.name = name;
    this.staging = staging;
    folder = new Path(staging.folder(), name.getQualifierAsString());
    configuration = configuration(store);
    descriptor =
        store
            .calls()
            .await(store.connection().getAdmin().getDescriptor(name), "check table " + name);
    regionStarts = regionStarts(store, name);
  }

  static List<byte[]> regionStarts(Store store, TableName name) {
    return store
        .calls()
        .await(
            store.connection().getRegionLocator(name).getAllRegionLocations(),
            "find the regions of " + name)
        .stream()
        .map(location -> location.getRegion())
        .filter(RegionReplicaUtil::isDefaultReplica)
        .map(RegionInfo::getStartKey)
        .sorted(Bytes.BYTES_COMPARATOR)
        .toList();
  }

  static int regionOf(List<byte[]> starts, byte[] row) {
    int index = Collections.binarySearch(starts, row, Bytes.BYTES_COMPARATOR);
    return index >= 0 ? index : -index - 2;
  }

  /**
   * Appends a row. Rows should be appended in row key order. A row that is out of order, or in
   * another region than the last, starts new files, because an HFile must be sorted and is loaded
   * into one region.
   */
  public void append(RowWrite write, long timestamp) throws IOException {
    byte[] row = write.row();
    int region = regionOf(regionStarts, row);
    if (lastRow != null && (region != lastRegion || Bytes.compareTo(lastRow, row) >= 0)) {
      closeFiles();
    }
    lastRow = row;
    lastRegion = region;
    if (!names.equals(write.names())) {
      use(write.names());
    }
    for (int index : order) {
      byte[] value = write.value(index);
      if (value != null) {
        CellName cell = names.get(index);
        writer(index).append(new KeyValue(row, cell.family, cell.qualifier, timestamp, value));
      }
    }
  }

  /** Completes the files, and returns those that have been written since the last call. */
  public List<String> finish() throws IOException {
    closeFiles();
    List<String> paths = List.copyOf(written);
    written.clear();
    return paths;
  }

  /**
   * Bulk loads this table's files, and ignores any other files in the list. Each region loads its
   * files atomically.
   */
  public void load(List<String> paths) throws IOException {
    Map<byte[], List<Path>> byFamily = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    paths.stream()
        .map(Path::new)
        .filter(file -> file.getParent().getParent().getName().equals(folder.getName()))
        .forEach(
            file ->
                byFamily
                    .computeIfAbsent(
                        Bytes.toBytes(file.getParent().getName()), family -> new ArrayList<>())
                    .add(file));
    if (!byFamily.isEmpty()) {
      try {
        Staging.as(
            store.user(), () -> BulkLoadHFiles.create(configuration).bulkLoad(name, byFamily));
      } catch (IOException e) {
        throw store.calls().failure("load files into " + name, e);
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (FileSystem unused = files) {
      closeFiles();
    }
  }

  private static Configuration configuration(Store store) {
    Configuration configuration = store.configuration();
    configuration.setInt(BulkLoadHFiles.MAX_FILES_PER_REGION_PER_FAMILY, Integer.MAX_VALUE);
    configuration.setInt(
        HConstants.HBASE_RPC_TIMEOUT_KEY,
        (int) store.settings().get(StoreSettings.WRITE_TIMEOUT).toMillis());
    configuration.setInt(
        HConstants.HBASE_CLIENT_OPERATION_TIMEOUT,
        (int) store.settings().get(StoreSettings.WRITE_TIMEOUT).toMillis());
    // A bloom filter's bits are set at random positions, which is fast only while the block fits in
    // the CPU cache.
    configuration.setInt(BloomFilterFactory.IO_STOREFILE_BLOOM_BLOCK_SIZE, 16 << 10);
    // The loader makes a connection of its own, and given a keytab it would log the process in.
    configuration.unset(Login.KEYTAB);
    configuration.unset(Login.PRINCIPAL);
    return configuration;
  }

  private void use(List<CellName> cells) {
    names = cells;
    order =
        IntStream.range(0, cells.size())
            .boxed()
            .sorted(
                Comparator.comparing(index -> cells.get(index).qualifier, Bytes.BYTES_COMPARATOR))
            .mapToInt(index -> index)
            .toArray();
    writerOf = new StoreFileWriter[cells.size()];
  }

  private StoreFileWriter writer(int index) throws IOException {
    StoreFileWriter writer = writerOf[index];
    if (writer == null) {
      byte[] family = names.get(index).family;
      writer =
          writers.containsKey(family)
              ? writers.get(family)
              : open(descriptor.getColumnFamily(family));
      writers.put(family, writer);
      writerOf[index] = writer;
    }
    return writer;
  }

  private StoreFileWriter open(ColumnFamilyDescriptor family) throws IOException {
    if (files == null) {
      files = staging.open(store);
    }
    Path file =
        new Path(
            new Path(folder, family.getNameAsString()),
            UUID.randomUUID().toString().replace("-", ""));
    // An HFile has its own checksums, so the raw file system is used to avoid Hadoop's .crc files.
    return new StoreFileWriter.Builder(
            configuration,
            CacheConfig.DISABLED,
            files instanceof LocalFileSystem local ? local.getRaw() : files)
        .withFilePath(file)
        .withBloomType(family.getBloomFilterType())
        .withFileContext(
            new HFileContextBuilder()
                .withCompression(family.getCompressionType())
                .withDataBlockEncoding(family.getDataBlockEncoding())
                .withBlockSize(family.getBlocksize())
                .withIncludesMvcc(false)
                .withColumnFamily(family.getName())
                .withTableName(name.getName())
                .build())
        .build();
  }

  private void closeFiles() throws IOException {
    for (StoreFileWriter writer : writers.values()) {
      writer.appendFileInfo(
          HStoreFile.BULKLOAD_TIME_KEY, Bytes.toBytes(System.currentTimeMillis()));
      writer.appendTrackedTimestampsToMetadata();
      writer.close();
      written.add(writer.getPath().toString());
    }
    writers.clear();
    Arrays.fill(writerOf, null);
    lastRow = null;
  }
}
