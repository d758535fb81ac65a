// The causes of failure. A test runs each sample.

#include "rules/failures/cause.h"

#include <algorithm>

namespace tezlens {
namespace {

using enum Wording::Strength;

constexpr std::string_view kOutOfHeap =
    R"(OutOfMemoryError(?:: (?:Java heap|GC overhead|Requested array)|\s*$|\n)|Java heap space)"
    R"(|GC overhead limit exceeded|Halting due to Out Of Memory Error)";

std::vector<FailureCause> OfTheApplication() {
  return {
      {.id = "am-failed",
       .summary = "The Tez AM died or never started",
       .remedy = "Read the end of the AM's log. If the AM ran out of memory, raise "
                 "tez.am.resource.memory.mb and open a new session. A larger task container does "
                 "not help.",
       .wordings =
           {{R"(due to (?:AM Container for|Error launching) appattempt_\w+(?: exited with +exitCode: -?\d+)?)",
             "Application application_1_0001 failed 2 times due to AM Container for "
             "appattempt_1_0001_000002 exited with  exitCode: 1",
             kDecisive},
            {R"(ApplicationMaster for attempt \w+ timed out)",
             "Application application_1_0001 failed 1 times due to ApplicationMaster for attempt "
             "appattempt_1_0001_000001 timed out",
             kDecisive},
            {R"(SessionNotRunning|TezSession has already shutdown|No running DAG at present)"
             R"(|AM record not found|can not be recovered due to)",
             "a.SessionNotRunning: TezSession has already shutdown. No cluster diagnostics found.",
             kGeneral}}},
      {.id = "container-memory",
       .summary = "YARN killed a container for using more memory than it was given",
       .remedy = "Raise hive.tez.container.size, and keep any -Xmx in hive.tez.java.opts at 80% "
                 "of it or less.",
       .wordings =
           {{R"((?i)beyond (?:the ')?virtual'? memory limit)",
             "Container [pid=1,containerID=c] is running 9B beyond the 'VIRTUAL' memory limit.",
             kDecisive,
             "The limit was on virtual memory, of which a JVM reserves far more than it uses. "
             "Raise yarn.nodemanager.vmem-pmem-ratio, or turn off "
             "yarn.nodemanager.vmem-check-enabled."},
            {R"((?i)beyond (?:the ')?physical'? memory limit)",
             "Container [pid=1,containerID=c] is running beyond physical memory limits.",
             kDecisive},
            {R"(exitCode=-10[34]\b)", "Container failed, exitCode=-104.", kGeneral}}},
      {.id = "killed",
       .summary = "It was killed or cancelled",
       .remedy = "If nobody meant to stop it, look at the timeouts of the client and of its "
                 "scheduler.",
       .wordings =
           {{R"(was killed by user|Application killed by user|Kill application application_)",
             "Application application_1_0001 was killed by user ana at 192.0.2.1", kDecisive,
             "Ask the user whom the message names, or look for a script that kills applications."},
            {R"(Trigger \{.*\} violated)",
             "Trigger { name: big, expression: ELAPSED_TIME > 9, action: KILL } violated.",
             kDecisive, "Keep the query within the workload manager's trigger, or change that."},
            {R"(Received message to shutdown AM)", "Received message to shutdown AM from ana",
             kDecisive,
             "Its Tez session was closed while it ran. HiveServer2's log around that time says "
             "why: a restart, an idle timeout or the workload manager."},
            {R"(User invoked KILL QUERY|Query (?:was )?killed|Query was cancelled)",
             "Query killed: User invoked KILL QUERY"},
            {R"(Sending client kill|^Operation cancelled|^command has been interrupted)"
             R"(|^Precompiled query has been|Client-to-AM Heartbeat timeout)",
             "Sending client kill from ana (auth:SIMPLE) at 192.0.2.1 to dag dag_1_0001_1",
             kGeneral}}},
      {.id = "queue",
       .summary = "YARN's queue refused the application",
       .remedy = "Set tez.queue.name to a running leaf queue that this user may submit to. If the "
                 "queue is at its limit of applications, close idle sessions.",
       .wordings =
           {{R"(to unknown queue|to non-leaf queue|is not a leaf queue)"
             R"(|rejected by (?:queue )?placement|Reject application application_)",
             "Application application_1_0001 submitted by user ana to unknown queue: etl",
             kDecisive},
            {R"((?i)cannot accept submission of application|cannot submit applications to queue)"
             R"(|does not have permission to submit|Maximum system application limit reached)",
             "a.AccessControlException: Queue root.etl already has 10 applications, cannot accept "
             "submission of application: application_1_0001",
             kDecisive}}},
  };
}

std::vector<FailureCause> OfMemoryAndSettings() {
  return {
      {.id = "mapjoin-memory",
       .summary = "A map join's hash table did not fit in memory",
       .remedy = "Run ANALYZE TABLE … COMPUTE STATISTICS FOR COLUMNS on the joined tables, so that "
                 "Hive knows their size. Or lower "
                 "hive.auto.convert.join.noconditionaltask.size, or raise hive.tez.container.size. "
                 "To get through now: SET hive.auto.convert.join=false;",
       .wordings =
           {{R"(MapJoinMemoryExhaustion|Hash table loading exceeded memory)"
             R"(|Attempting to expand the hash table to)",
             "a.MapJoinMemoryExhaustionError: Hash table loading exceeded memory limits"},
            {.regex = kOutOfHeap,
             .sample = "java.lang.OutOfMemoryError: Java heap space\n"
                       "at org.apache.hadoop.hive.ql.exec.tez.HashTableLoader.load(X.java:1)",
             .context =
                 R"(HashTableLoader|\.loadHashTable|\.reloadHashTable|\.putRow\()"
                 R"(|\.expandAndRehash|BytesBytesMultiHashMap\.|Async Initialization failed)"}}},
      {.id = "heap",
       .summary = "Java ran out of heap",
       .remedy = "Raise hive.tez.container.size, and with it any -Xmx in hive.tez.java.opts.",
       .remedy_in_am = "The heap is the AM's, so a larger task container does not help. Raise "
                       "tez.am.resource.memory.mb and open a new session, or read fewer files.",
       .wordings = {{.regex = kOutOfHeap,
                     .sample = "java.lang.OutOfMemoryError: Java heap space\n"
                               "at org.apache.tez.sort.impl.PipelinedSorter.<init>(X.java:1)",
                     .remedy =
                         "The sort buffer did not fit. Lower tez.runtime.io.sort.mb to 40% of the "
                         "container or less, or raise hive.tez.container.size.",
                     .context = R"((?:Pipelined|Default)Sorter\.(?:<init>|allocateSpace))"},
                    {kOutOfHeap,
                     "Container exited with a non-zero exit code 255. Last 4096 bytes of "
                     "stderr :\nHalting due to Out Of Memory Error..."}}},
      {.id = "bad-settings",
       .summary = "A setting has a value that cannot work",
       .remedy = "Correct the setting that the error names.",
       .wordings =
           {{R"(sort\.mb \d+ should be larger than 0|Invalid "?[\w.]*io\.sort\.mb)",
             "tez.runtime.io.sort.mb 900 should be larger than 0 and should be less than the "
             "available task memory (MB):400",
             kSpecific,
             "Lower tez.runtime.io.sort.mb to 40% of the container or less, or raise "
             "hive.tez.container.size."},
            {R"(Invalid max/min group lengths)",
             "a.TezUncheckedException: Invalid max/min group lengths. Required min>0, max>=min.",
             kSpecific,
             "Set tez.grouping.min-size above 0, and no higher than tez.grouping.max-size."},
            {R"(TaskResource is beyond the cluster container capability|Invalid resource request)",
             "Vertex's TaskResource is beyond the cluster container capability,Vertex=v", kSpecific,
             "Keep hive.tez.container.size and tez.am.resource.memory.mb within YARN's "
             "yarn.scheduler.maximum-allocation-mb."},
            {R"(Unrecognized (?:VM )?option|Invalid (?:maximum|initial) heap size)"
             R"(|Conflicting collector combinations|Invalid/conflicting GC options)"
             R"(|Initial heap size set to a larger value|Multiple garbage collectors selected)",
             "Unrecognized VM option 'UseFastGC'", kSpecific,
             "Correct the JVM options in hive.tez.java.opts or tez.task.launch.cmd-opts."},
            {R"(None of the grouping parameters|Invalid configuration: |Invalid configuration of tez)"
             R"(|Invalid value for tez\.|should be (?:larger|greater) than 0.{0,80}memory)",
             "a.TezUncheckedException: Invalid configuration of tez jars, tez.lib.uris is not "
             "defined"}}},
      {.id = "limit",
       .summary = "It went over one of Hive's or Tez's limits",
       .remedy = "Raise the limit that the error names, or make the query smaller.",
       .wordings =
           {{R"(Too many counter|Counters limit exceeded)",
             "a.LimitExceededException: Too many counters: 1201 max=1200", kSpecific,
             "Raise tez.counters.max and tez.counters.max.groups for both HiveServer2 and the AM, "
             "and open a new session."},
            {R"(too many dynamic partitions|Number of dynamic partitions created is)",
             "Number of dynamic partitions created is 1200, which is more than 1000.", kSpecific,
             "Check that the last columns of the SELECT are the partition columns. If so many "
             "partitions are meant, raise hive.exec.max.dynamic.partitions and "
             "hive.exec.max.dynamic.partitions.pernode."},
            {R"(total number of created files now is)",
             "total number of created files now is 100500, which exceeds 100000", kSpecific,
             "Add DISTRIBUTE BY on the partition columns, or raise hive.exec.max.created.files."},
            {R"(Number of partitions scanned .{0,300}exceeds limit|directory item limit of)"
             R"(|maximum path component name limit|Requested data length \d+ is longer than)",
             "Number of partitions scanned (=900) on table 't' exceeds limit (=500)."}}},
  };
}

std::vector<FailureCause> OfAccessAndStorage() {
  return {
      {.id = "credentials",
       .summary = "A ticket, token or key was missing or had expired",
       .remedy = "Renew the Kerberos ticket or the store's credentials, and open a new session. If "
                 "a task reached a second HDFS, add that to tez.job.fs-servers.",
       .wordings =
           {{R"(Client cannot authenticate via|GSS initiate failed|No valid credentials provided)"
             R"(|Failed to find any Kerberos tgt|Ticket expired|Clock skew too great)"
             R"(|SIMPLE authentication is not enabled|Delegation Token can be issued only with)"
             R"(|DIGEST-MD5: (?:IO error acquiring password|digest response format violation))"
             R"(|KerberosAuthException|\bLoginException|SecretManager\$InvalidToken)",
             "a.AccessControlException: Client cannot authenticate via:[TOKEN, KERBEROS]"},
            {R"((?i)\btoken\b[^\n]{0,400}(?:is expired|has expired|can't be found in cache))",
             "token (token for ana: HDFS_DELEGATION_TOKEN owner=ana) can't be found in cache"},
            {R"(ExpiredToken|InvalidAccessKeyId|SignatureDoesNotMatch|NoAuthWithAWSException)"
             R"(|Unable to load (?:AWS )?credentials|No AWS Credentials provided)"
             R"(|Server failed to authenticate the request)",
             "a.AmazonS3Exception: Bad key (Status Code: 403; Error Code: InvalidAccessKeyId)"}}},
      {.id = "permission",
       .summary = "Access was denied",
       .remedy = "Grant the access that the error names. With hive.server2.enable.doAs off, files "
                 "are read and written by HiveServer2's account, and not by the user.",
       .wordings =
           {{R"(Permission denied|AccessControlException|AuthorizationException)"
             R"(|is not allowed to impersonate|Authorization failed:)",
             "a.AccessControlException: Permission denied: user=ana, access=WRITE"},
            {R"(Access ?Denied|Access denied(?:: | for path)|Status Code: 403|403 Forbidden)"
             R"(|AuthorizationPermissionMismatch)",
             "a.AmazonS3Exception: Access Denied (Service: Amazon S3; Status Code: 403)"}}},
      {.id = "quota",
       .summary = "An HDFS quota was used up",
       .remedy = "Delete files below the directory that the error names, or raise its quota with "
                 "hdfs dfsadmin -setSpaceQuota or -setQuota. Every replica counts, and an open "
                 "file counts as whole blocks.",
       .wordings = {{R"(Quota(?:ByStorageType)?ExceededException|The (?:DiskSpace|NameSpace) quota)"
                     R"(|Quota exceeded: |Disk quota exceeded)",
                     "a.DSQuotaExceededException: The DiskSpace quota of /user/ana is exceeded"}}},
      {.id = "disk-full",
       .summary = "A disk was full",
       .remedy = "Free or add space in the host's yarn.nodemanager.local-dirs. A join that "
                 "multiplies rows, or one hot key, can fill any disk, so check the query too.",
       .wordings =
           {{R"(No space left on device|No space available in any of the local)"
             R"(|Could not find any valid local directory|Most of the disks failed)"
             R"(|Container disk failed|DiskOutOfSpaceException)",
             "a.FSError: java.io.IOException: No space left on device"},
            {.regex = R"(could only be (?:written|replicated) to 0 )",
             .sample = "File /t could only be written to 0 of the 1 minReplication nodes. There "
                       "are 3 datanode(s) running and no node(s) are excluded in this operation.",
             .remedy = "No DataNode could take a block. Check their free space with hdfs dfsadmin "
                       "-report.",
             .context =
                 R"(are [1-9]\d* datanode\(s\) running and (?:no|0) node\(s\) are excluded)"}}},
      {.id = "throttled",
       .summary = "The object store throttled the requests",
       .remedy = "Run fewer tasks at once against one prefix, write fewer and larger files, or "
                 "allow more retries (fs.s3a.retry.throttle.limit, or fs.s3.maxRetries on EMR).",
       .wordings =
           {{R"(\bSlowDown\b|\bSlow Down\b|reduce your request rate|Throttl(?:ed|ing)Exception)"
             R"(|Status Code: (?:503|429)|429 Too Many Requests|rateLimitExceeded)"
             R"(|\bServerBusy\b|is over the account limit)",
             "a.AmazonS3Exception: Please reduce your request rate. (Status Code: 503)"}}},
      {.id = "missing-file",
       .summary = "A file or a block that it needed was gone",
       .remedy = "If another job rewrote the table or cleaned the scratch directory meanwhile, run "
                 "the query again after it. Otherwise restore the path, or drop the partition that "
                 "points to it.",
       .wordings =
           {{R"(BlockMissingException|Could not obtain block|Cannot obtain block length)",
             "a.BlockMissingException: Could not obtain block: BP-1:blk_1 file=/t/part-0",
             kSpecific,
             "Run hdfs fsck on the file. Bring back the DataNodes that hold it, or restore it. If "
             "a writer left it open, run hdfs debug recoverLease."},
            {R"(Input path does not exist|File does not exist|No such file or directory)"
             R"(|NoSuchKey|NoSuchBucket|Failed to open input stream for file|File not found: )"
             R"(|No files matching path|NoSuchFileException|Input Pattern \S+ matches 0 files)"
             R"(|(?:File|Path|Directory) \S+ does not exist)",
             "a.InvalidInputException: Input path does not exist: hdfs://lake/t/dt=1"},
            {.regex = R"(FileNotFoundException(?:[^\n(]|\([^T])*(?:$|\n))",
             .sample = "java.io.FileNotFoundException: /t/part-0",
             .strength = kGeneral}}},
      {.id = "missing-class",
       .summary = "A Java class or method was not found",
       .remedy = "Add the jar with ADD JAR or hive.aux.jars.path. If the jar is there, or a method "
                 "is missing, two versions of one library are on the classpath.",
       .wordings =
           {{R"(ClassNotFoundException|NoClassDefFoundError: (?:[^C]|C[^o])|NoSuchMethodError)"
             R"(|NoSuchFieldError|AbstractMethodError|IncompatibleClassChangeError)"
             R"(|UnsupportedClassVersionError|UnsatisfiedLinkError|\bVerifyError)"
             R"(|Class \S+ not found|Unable to find class|Could not find or load main class)",
             "java.lang.NoClassDefFoundError: com/example/Parser"}}},
  };
}

std::vector<FailureCause> OfTheCluster() {
  return {
      {.id = "shuffle-fetch",
       .summary = "A task could not fetch another task's output",
       .remedy = "Look at the hosts that ran the source vertex: a NodeManager that restarted, a "
                 "full disk or an overloaded shuffle handler. If they were only slow, raise "
                 "tez.runtime.shuffle.read.timeout and tez.runtime.shuffle.connect.timeout.",
       .transient = true,
       .wordings =
           {{R"(too many fetch failures|[Ff]ailed \d+ times trying to download)"
             R"(|being failed for too many output errors|Exceeded MAX_FAILED_UNIQUE_FETCHES)"
             R"(|Fetch failure while fetching from)",
             "java.io.IOException: Map_1: Shuffle failed with too many fetch failures and "
             "insufficient progress",
             kDecisive},
            {.regex = R"(error in shuffle in Fetcher|Fetch failed)",
             .sample = "a.Shuffle$ShuffleError: error in shuffle in Fetcher_O {Map_1} #2\n"
                       "Caused by: java.net.ConnectException: Connection refused",
             .strength = kGeneral,
             .context = R"(Connect|Socket|UnknownHost|NoRouteToHost|HTTP|Premature EOF)"}}},
      {.id = "lost-node",
       .summary = "The host of a task was lost",
       .remedy = "Run it again. Find out why the NodeManager left: a reclaimed spot instance, a "
                 "scale-down or unhealthy disks.",
       .transient = true,
       .wordings = {{R"(on a \*lost\* node|\bNode (?:\S+ )?[Ff]ailed|Node blacklisted|NODE_FAILED)",
                     "Container failed, exitCode=-100. Container released on a *lost* node"}}},
      {.id = "preempted",
       .summary = "The scheduler took its containers for other work",
       .remedy =
           "Run it in a queue with more guaranteed capacity, or in one that is not preempted.",
       .transient = true,
       .wordings = {{R"(Container (?:\S+ )?preempted|exitCode=-102\b|EXTERNAL_PREEMPTION)",
                     "Container preempted externally. Container preempted by scheduler"}}},
      {.id = "lock",
       .summary = "Another query or transaction held what it needed",
       .remedy = "SHOW LOCKS and SHOW TRANSACTIONS name the holder. Wait for it, or end it with "
                 "ABORT TRANSACTIONS. To wait longer, raise hive.lock.numretries.",
       .wordings =
           {{R"((?s)Lock acquisition for .*?timed out after \d+ms)"
             R"(|Locks on the underlying objects cannot be acquired|Timed out after \d+ ms waiting for lock)",
             "Lock acquisition for LockRequest(txnid:5) timed out after 900ms."},
            {R"(acquire compile lock timed out)", "Attempt to acquire compile lock timed out.",
             kSpecific,
             "Another query was compiling. Turn on hive.driver.parallel.compilation, or raise "
             "hive.server2.compile.lock.timeout."},
            {R"(due to a write conflict)", "Aborting [txnid:7,7] due to a write conflict on db/t",
             kSpecific, "Run it again, after the other transaction that changes these rows."},
            {R"(No record of lock|NoSuchLockException)", "No record of lock 9 could be found"}}},
      {.id = "metastore",
       .summary = "The metastore failed or refused a request",
       .remedy = "Read the metastore's log at that time, and check its database. If a call timed "
                 "out, raise hive.metastore.client.socket.timeout.",
       .wordings =
           {{R"(Error communicating with the metastore|connection to the metastore)"
             R"(|Could not connect to meta store|Unable to instantiate \S*MetaStoreClient)"
             R"(|MetaException|javax\.jdo\.|org\.datanucleus\.|AlreadyExistsException\(message)"
             R"(|(?:InvalidObject|InvalidOperation|NoSuchObject)Exception\(message)",
             "Error in acquiring locks: Error communicating with the metastore", kGeneral},
            {.regex = R"(TTransportException|TApplicationException)",
             .sample = "a.TTransportException: java.net.SocketTimeoutException: Read timed out\n"
                       "at org.apache.hadoop.hive.metastore.HiveMetaStoreClient.getTable(X.java:1)",
             .strength = kGeneral,
             .context = R"(MetaStoreClient|ThriftHiveMetastore|Unable to (?:fetch|alter) )"
                        R"(|^SemanticException|(?:DDL|Move|Stats)Task\b)"}}},
  };
}

std::vector<FailureCause> OfTheQuery() {
  return {
      {.id = "compile",
       .summary = "Hive could not compile the query",
       .remedy = "Correct what the error names. If the SQL is right, the fault is the planner's: "
                 "try SET hive.cbo.enable=false; or SET hive.vectorized.execution.enabled=false;",
       // The compiler's errors alone start with an exception's simple name.
       .wordings =
           {{R"(^[A-Z]\w*(?:Exception|Error)(?: |$)|^Error in semantic analysis|^Parse Error)",
             "SemanticException [Error 10001]: Line 1:14 Table not found 't'", kGeneral}}},
      {.id = "user-code",
       .summary = "A function or a script of the query threw an error",
       .remedy = "Fix the UDF or the script, or filter out the rows that it cannot take. The "
                 "whole trace is in the log of what ran it: a container, or HiveServer2 if no task "
                 "did. A script's output is in the container's stderr.",
       .wordings =
           {{R"(your custom script|Unable to initialize custom script|Script failed with code)",
             "[Error 20003]: An error occurred when trying to close the Operator running your "
             "custom script."},
            {R"(Unable to execute method|ASSERT_TRUE\(\)|UDF\w*Exception)",
             "a.HiveException: Unable to execute method public int com.example.F.evaluate(int)",
             kGeneral},
            {R"((?m)^at \S+\.(?:evaluate|iterate|merge|terminate|terminatePartial|process)\()",
             "java.lang.NullPointerException\nat com.example.Mask.evaluate(Mask.java:9)",
             kGeneral}}},
      {.id = "bad-data",
       .summary = "A file or a row could not be read as the table declares it",
       .remedy = "Find the file: the container's log names it after 'Processing split'. Rewrite or "
                 "remove it, or make the table's format and column types match it.",
       .wordings =
           {{R"(Unexpected end of (?:ZLIB )?input stream|not a gzip file|incorrect header check)"
             R"(|invalid (?:stored )?block (?:type|lengths)|invalid distance|invalid code lengths)"
             R"(|ZipException|DataFormatException|ChecksumException|Could not decompress data)"
             R"(|Unexpected EOF in the|Stream is not BZip2|crc error)",
             "java.io.EOFException: Unexpected end of input stream"},
            {R"(Malformed ORC file|Not a valid ORC file|FileFormatException|Read past end of)"
             R"(|Buffer size too small\. size|Bad compression data|Can't finish byte read from)"
             R"(|ORC does not support type conversion|IllegalEvolutionException)"
             R"(|is not a Parquet file|ParquetDecodingException|Corrupted Parquet|can not read class )"
             R"(|not a (?:SequenceFile|RCFile)|Not (?:an Avro |a )data file|Invalid sync|AvroTypeException)"
             R"(|(?i:wrong file format)|does not match the file format)",
             "a.FileFormatException: Malformed ORC file hdfs://lake/t/part-0. Invalid postscript."},
            {R"(SerDeException|Json(?:Parse|Mapping)Exception|JSONException|MalformedInputException)"
             R"(|NumberFormatException|Cannot inspect org\.|Too many bytes before (?:newline|delimiter))",
             "a.SerDeException: Row is not a valid JSON Object", kGeneral},
            // A cast deeper in the plan is the planner's fault.
            {.regex =
                 R"(ClassCastException: (?:class )?\S+(?:Writable(?:V2)?|Text|OrcStruct|BytesRefArray\w*) )"
                 R"(cannot be cast)",
             .sample = "Hive Runtime Error while processing row\nCaused by: "
                       "java.lang.ClassCastException: a.io.Text cannot be cast to a.io.IntWritable",
             .strength = kGeneral,
             .context = R"(Error getting row data|while processing writable|RecordReader\.)"
                        R"(|while processing row(?: *\n| \{)|^java\.io\.IOException)"},
            {.regex =
                 R"(EOFException|InvalidProtocolBufferException|UnsupportedOperationException)",
             .sample = "java.io.EOFException\nat org.apache.orc.impl.ReaderImpl.read(X.java:1)",
             .strength = kGeneral,
             .context = R"(\nat org\.apache\.(?:orc|parquet|hadoop\.io\.compress)\.)"}}},
      {.id = "timeout",
       .summary = "It ran into a timeout",
       .remedy = "A task stopped reporting to the AM. Look in its log for long GC pauses or a call "
                 "that hangs, and at its host. Raise tez.task.timeout-ms only if it was working.",
       .transient = true,
       .wordings =
           {{R"(Query timed out after|has exceeded the lifetime period)",
             "Query timed out after: 60 seconds", kDecisive,
             "Make the query faster, or raise hive.query.timeout.seconds, the client's timeout or "
             "the queue's application lifetime."},
            {R"(appears to make no progress)",
             "Attempt failed because it appears to make no progress for 600000ms", kSpecific,
             "Look in the task's log for a call that hangs. If it was working, raise "
             "tez.task.progress.stuck.interval-ms."},
            {R"(Timed out after \d+ secs|Container \S+ timed out|TASK_HEARTBEAT_ERROR)",
             "AttemptID:attempt_1_0001_1_00_000000_0 Timed out after 300 secs"},
            {R"((?:Socket|Connect|ConnectionPool)TimeoutException|Timeout waiting for connection from pool)",
             "java.net.SocketTimeoutException: Read timed out", kGeneral,
             "A service did not answer in time. Check the one that the error or its trace "
             "names."}}},
      {.id = "unknown",
       .summary = "The error matches no known cause",
       .remedy = "Read the whole trace at the cited line, and search Hive's issue tracker for the "
                 "exception and its first frame."},
  };
}

}  // namespace

std::span<const FailureCause> Causes() {
  static const std::vector<FailureCause> kCauses = [] {
    std::vector<FailureCause> all;
    for (const auto part :
         {OfTheApplication, OfMemoryAndSettings, OfAccessAndStorage, OfTheCluster, OfTheQuery}) {
      for (FailureCause& cause : part()) all.push_back(std::move(cause));
    }
    return all;
  }();
  return kCauses;
}

const FailureCause* CauseNamed(std::string_view id) {
  const auto found = std::ranges::find(Causes(), id, &FailureCause::id);
  return found == Causes().end() ? nullptr : &*found;
}

}  // namespace tezlens
