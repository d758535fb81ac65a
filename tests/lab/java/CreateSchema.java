package lab;

import java.nio.file.Files;
import java.nio.file.Paths;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;

/** CreateSchema DATABASE SCRIPT: makes a Derby database from one of Hive's schema scripts. */
public final class CreateSchema {
  public static void main(String[] args) throws Exception {
    String script = String.join("\n", Files.readAllLines(Paths.get(args[1])));
    try (Connection derby = DriverManager.getConnection("jdbc:derby:" + args[0] + ";create=true");
        Statement statement = derby.createStatement()) {
      derby.setAutoCommit(false);
      for (String sql : script.replaceAll("--.*", "").split(";")) {
        if (!sql.trim().isEmpty()) {
          statement.execute(sql);
        }
      }
      derby.commit();
      statement.execute("CALL SYSCS_UTIL.SYSCS_CHECKPOINT_DATABASE()");
    }
  }
}
