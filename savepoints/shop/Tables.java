import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;

/** The steps of {@code make} that need a plain HBase client: {@code hold|dump PORT NAMESPACE}. */
final class Tables {
  private Tables() {}

  public static void main(String[] arguments) throws IOException {
    Configuration configuration = HBaseConfiguration.create();
    configuration.set("hbase.zookeeper.quorum", "127.0.0.1");
    configuration.set("hbase.zookeeper.property.clientPort", arguments[1]);
    try (Connection hbase = ConnectionFactory.createConnection(configuration);
        Admin admin = hbase.getAdmin()) {
      RegionInfo third =
          admin.getRegions(TableName.valueOf(arguments[2], "user_event_behavior")).stream()
              .sorted()
              .toList()
              .get(2);
      if (arguments[0].equals("hold")) {
        // A fill reads the regions in order, so it cannot get past this one.
        admin.unassign(third.getRegionName());
      } else {
        admin.assign(third.getRegionName());
        for (TableName table : admin.listTableNamesByNamespace(arguments[2])) {
          dump(hbase, admin, table);
        }
      }
    }
  }

  private static void dump(Connection hbase, Admin admin, TableName table) throws IOException {
    String name = table.getQualifierAsString();
    for (byte[] family : admin.getDescriptor(table).getColumnFamilyNames()) {
      System.out.println(name + "\t" + new String(family, UTF_8));
    }
    try (ResultScanner rows = hbase.getTable(table).getScanner(new Scan())) {
      for (Result row : rows) {
        for (Cell cell : row.rawCells()) {
          Stream<String> parts =
              Stream.of(
                      CellUtil.cloneFamily(cell),
                      CellUtil.cloneRow(cell),
                      CellUtil.cloneQualifier(cell),
                      CellUtil.cloneValue(cell))
                  .map(Bytes::toStringBinary);
          System.out.println(
              name + "\t" + String.join("\t", parts.toList()) + "\t" + cell.getTimestamp());
        }
      }
    }
  }
}
