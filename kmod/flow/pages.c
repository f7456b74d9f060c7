// SPDX-License-Identifier: GPL-2.0
/* A flow's memory: the module's own or a BPF map's. */
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "pages.h"
#include "settings.h"
#include "sock.h"
#include "users.h"

static unsigned long ina_pages_for(u32 ring_bytes)
{
	return DIV_ROUND_UP(ina_memory_bytes(ring_bytes), PAGE_SIZE);
}

static int ina_pages_charge(struct ina_sock *isk, unsigned long count)
{
	int err = 0;

	mutex_lock(&ina_mutex);
	if (!ina_user_take(isk->user, INA_LIMIT_PAGES, count))
		err = ina_call_error(
			isk, -ENOBUFS,
			"this user's flows would take more than %u MiB; close some, set a smaller ring, or raise user_memory_mib in /sys/kernel/ina/tunables",
			ina_defaults.user_memory_mib);
	mutex_unlock(&ina_mutex);
	return err;
}

static void ina_pages_uncharge(struct ina_sock *isk, unsigned long count)
{
	mutex_lock(&ina_mutex);
	ina_user_give(isk->user, INA_LIMIT_PAGES, count);
	mutex_unlock(&ina_mutex);
}

static bool ina_pages_list(struct ina_pages *pages, unsigned long count)
{
	pages->page = kvcalloc(count, sizeof(*pages->page), GFP_KERNEL_ACCOUNT);
	return pages->page;
}

static int ina_pages_map(struct ina_pages *pages)
{
	pages->memory = vmap(pages->page, pages->count, VM_MAP, PAGE_KERNEL);
	return pages->memory ? 0 : -ENOMEM;
}

/*
 * Allocates page by page, so that a cgroup's limit fails the call and kills no
 * process. Not every kernel's vmalloc() takes __GFP_RETRY_MAYFAIL.
 */
static int ina_pages_alloc(struct ina_pages *pages, unsigned long count)
{
	gfp_t flags = GFP_KERNEL_ACCOUNT | __GFP_HIGHMEM | __GFP_ZERO |
		      __GFP_NOWARN | __GFP_RETRY_MAYFAIL;

	if (!ina_pages_list(pages, count))
		return -ENOMEM;
	for (; pages->count < count; pages->count++) {
		pages->page[pages->count] = alloc_page(flags);
		if (!pages->page[pages->count])
			return -ENOMEM;
		cond_resched();
	}
	return ina_pages_map(pages);
}

int ina_pages_get(struct ina_sock *isk)
{
	struct ina_pages *pages = &isk->pages;
	unsigned long count = ina_pages_for(isk->tune.ring_bytes);
	int err = ina_pages_charge(isk, count);

	if (err)
		return err;
	if (ina_pages_alloc(pages, count)) {
		ina_pages_free(pages);
		ina_pages_uncharge(isk, count);
		return ina_call_error(isk, -ENOMEM, "no memory for the ring");
	}
	isk->numa_node = page_to_nid(pages->page[0]);
	refcount_set(&isk->pages_users, 1);
	return 0;
}

void ina_pages_put(struct ina_sock *isk)
{
	unsigned long count = ina_pages_for(isk->tune.ring_bytes);

	if (!refcount_dec_and_test(&isk->pages_users))
		return;
	ina_pages_free(&isk->pages);
	ina_pages_uncharge(isk, count);
}

void ina_pages_free(struct ina_pages *pages)
{
	vunmap(pages->memory);
	if (pages->pinned)
		unpin_user_pages(pages->page, pages->count);
	for (unsigned long i = 0; !pages->pinned && i < pages->count; i++)
		__free_page(pages->page[i]);
	kvfree(pages->page);
	*pages = (struct ina_pages){};
}

static int ina_pages_take(struct ina_pages *pages, u64 address, u32 ring_bytes,
			  struct netlink_ext_ack *extack)
{
	long count = ina_pages_for(ring_bytes), pinned;

	lockdep_assert_not_held(&ina_mutex);
	if (!ina_pages_list(pages, count))
		return -ENOMEM;
	pages->pinned = true;
	pinned = pin_user_pages_fast(address, count, FOLL_WRITE | FOLL_LONGTERM,
				     pages->page);
	pages->count = max(pinned, 0L);
	if (pinned != count) {
		NL_SET_ERR_MSG(
			extack,
			"cannot pin the memory; is all of it mapped and writable?");
		return -EFAULT;
	}
	return ina_pages_map(pages);
}

int ina_pages_pin(struct ina_pages *pages, u64 address, u32 ring_bytes,
		  struct netlink_ext_ack *extack)
{
	int err;

	if (!PAGE_ALIGNED(address) || address != (unsigned long)address) {
		NL_SET_ERR_MSG(extack, "the memory does not begin on a page");
		return -EINVAL;
	}
	err = ina_pages_take(pages, address, ring_bytes, extack);
	if (err)
		return err;
	/* The application will see the ring, so nobody's data may be in it. */
	if (READ_ONCE(pages->memory->flow.state) ||
	    memchr_inv(pages->memory->ring, 0, ring_bytes)) {
		NL_SET_ERR_MSG(extack,
			       "the memory has been used; make a new map");
		return -EINVAL;
	}
	return 0;
}

int ina_mmap(struct file *file, struct socket *sock, struct vm_area_struct *vma)
{
	struct ina_sock *isk = ina_sk(sock->sk);
	struct ina_memory *memory;
	unsigned long count;
	int err = 0;

	spin_lock_bh(&isk->lock);
	memory = isk->connected ? isk->host->memory : NULL;
	spin_unlock_bh(&isk->lock);
	if (!memory)
		return ina_call_error(isk, -ENOTCONN,
				      "the ring can be mapped once connected");
	count = isk->tune.ring_bytes / PAGE_SIZE;
	if (vma->vm_pgoff > count || vma_pages(vma) > count - vma->vm_pgoff)
		return ina_call_error(isk, -EINVAL,
				      "the ring has only %u bytes",
				      isk->tune.ring_bytes);
	if (!(vma->vm_flags & VM_SHARED))
		return ina_call_error(isk, -EINVAL,
				      "map the ring with MAP_SHARED");

	vm_flags_set(vma, VM_DONTEXPAND);
	for (unsigned long i = 0; i < vma_pages(vma) && !err; i++) {
		void *page = memory->ring + (vma->vm_pgoff + i) * PAGE_SIZE;

		err = vm_insert_page(vma, vma->vm_start + i * PAGE_SIZE,
				     vmalloc_to_page(page));
	}
	return err;
}
