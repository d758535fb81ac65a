#include "src/cli/partition_options.h"

namespace tezlens {

void AddS3Options(S3Options* s3, std::vector<Option>* options) {
  options->insert(
      options->end(),
      {{"--endpoint", "URL", "An S3-compatible server, in place of AWS", &s3->endpoint},
       {"--region", "REGION", "The AWS region", &s3->region},
       {"--profile", "NAME", "The profile in ~/.aws to take keys and settings from", &s3->profile},
       {"--ca-bundle", "FILE", "Certificates to verify servers with", &s3->ca_bundle},
       {"--proxy", "URL", "Reach servers through this HTTP or SOCKS proxy", &s3->proxy},
       {"--no-sign-request", "", "Send no credentials, for a public bucket", &s3->anonymous},
       {"--requester-pays", "", "Accept the charges of a requester-pays bucket",
        &s3->requester_pays}});
}

void AddDiscoveryOptions(DiscoveryOptions* discovery, std::vector<Option>* options) {
  options->insert(
      options->end(),
      {{"--listing", "FILE", "Read a saved listing of the location instead of listing it",
        &discovery->listing},
       {"--columns", "A,B:TYPE", "The partition columns in order; inferred by default",
        &discovery->columns},
       {"--filter", "A=1/B=2", "List only the partitions with these leading values",
        &discovery->filter},
       {"--walk", "", "Never list flat: more calls, but cheaper ones on MinIO", &discovery->walk},
       {"--threads", "N", "Listing calls at a time; 16 by default", &discovery->threads}});
  AddS3Options(&discovery->s3, options);
}

Option VerboseOption(bool* verbose) {
  return {"-v,--verbose", "", "Print every note, not only 50 of each kind", verbose};
}

}  // namespace tezlens
