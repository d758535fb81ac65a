#include "src/partitions/s3_options.h"

namespace tezlens {

void AddS3Options(S3Options* s3, std::vector<Option>* options) {
  options->insert(
      options->end(),
      {{"--endpoint", "URL", "An S3-compatible server, in place of AWS", &s3->endpoint},
       {"--region", "REGION", "The bucket's region", &s3->region},
       {"--profile", "NAME", "The profile in ~/.aws to take keys and settings from", &s3->profile},
       {"--ca-bundle", "FILE", "Certificates to verify the S3 server with", &s3->ca_bundle},
       {"--proxy", "URL", "Reach S3 through this proxy", &s3->proxy},
       {"--no-sign-request", "", "Send no credentials, for a public bucket", &s3->anonymous},
       {"--requester-pays", "", "Accept the charges of a requester-pays bucket",
        &s3->requester_pays}});
}

}  // namespace tezlens
