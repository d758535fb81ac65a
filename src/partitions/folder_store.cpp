#include "src/partitions/folder_store.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>

#include "parsers/error.h"

namespace tezlens {
namespace {

Error CannotList(const std::string& path, int code) {
  return {"cannot list " + path, std::generic_category().message(code),
          code == ENOTDIR ? "give the table's folder; a saved listing goes after --listing"
                          : "check the path, and that you may read it"};
}

}  // namespace

ListPage FolderStore::List(const ListRequest& request) {
  CountCall();
  const std::string path = root_ + "/" + request.prefix;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  ListPage page;
  // A running job may remove a directory after its parent was listed.
  if (!folder && errno == ENOENT && !request.prefix.empty()) return page;
  if (!folder) throw CannotList(path, errno);

  while (true) {
    errno = 0;
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr) break;
    const std::string name = entry->d_name;
    if (name == "." || name == "..") continue;
    struct stat status = {};
    const bool plain = entry->d_type == DT_DIR || (entry->d_type == DT_REG && !sizes_);
    if (!plain && fstatat(dirfd(folder.get()), entry->d_name, &status, 0) != 0 && errno != ENOENT) {
      throw CannotList(path + name, errno);
    }
    if (entry->d_type == DT_DIR || S_ISDIR(status.st_mode)) {
      page.directories.push_back(request.prefix + name + "/");
    } else {
      page.objects.push_back({request.prefix + name, status.st_size});
    }
  }
  if (errno != 0) throw CannotList(path, errno);
  std::ranges::sort(page.directories);
  std::ranges::sort(page.objects, {}, &ListedObject::path);
  return page;
}

}  // namespace tezlens
